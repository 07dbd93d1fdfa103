import { ArrowRight, RotateCcw } from "lucide-preact";
import type { JSX } from "preact";
import type { LinkEventKind, LinkVersionRowFragment } from "../api/operations";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { Time } from "../kit/Time";
import { changeOf, fieldsSetIn } from "./changes";

const events: Record<LinkEventKind, string> = {
  CREATED: "Created",
  UPDATED: "Edited",
  DELETED: "Deleted",
  EXPIRED: "Ended",
  BLOCKED: "Blocked",
  UNBLOCKED: "Unblocked",
  BROKEN: "Found broken",
};

interface Props {
  version: LinkVersionRowFragment;
  previous: LinkVersionRowFragment | undefined;
  current: boolean;
  onRestore: (() => void) | undefined;
}

export function Version({ version, previous, current, onRestore }: Props): JSX.Element {
  const created = version.kinds.includes("CREATED");
  const changes = (created ? fieldsSetIn(version.link) : version.fields).map((field) =>
    changeOf(field, previous?.link, version.link),
  );
  const actor = version.actorName ?? (created ? null : "Hopline");

  return (
    <li class="history-version">
      <div class="spread">
        <div class="wrap-anywhere">
          <strong>{version.kinds.map((kind) => events[kind]).join(", ")}</strong>
          {actor && ` by ${actor}`}
          <div class="muted small">
            Version {version.revision} · <Time at={version.at} />
          </div>
        </div>
        {current && <Badge tone="accent">Current</Badge>}
        {onRestore && (
          <Button
            small
            icon={RotateCcw}
            aria-label={`Restore version ${version.revision}`}
            onClick={onRestore}
          >
            Restore
          </Button>
        )}
      </div>
      {changes.length > 0 && (
        <dl class="history-changes">
          {changes.map(({ label, before, after }) => (
            <div key={label}>
              <dt class="muted">{label}</dt>
              {created ? (
                <dd>{after.join("\n")}</dd>
              ) : (
                <dd class="history-change">
                  <span class="visually-hidden">From</span>
                  <del>{before.join("\n") || "None"}</del>
                  <ArrowRight size={14} aria-hidden="true" />
                  <span class="visually-hidden">to</span>
                  <ins>{after.join("\n") || "None"}</ins>
                </dd>
              )}
            </div>
          ))}
        </dl>
      )}
    </li>
  );
}

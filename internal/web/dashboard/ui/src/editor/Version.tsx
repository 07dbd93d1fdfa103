import { RotateCcw } from "lucide-preact";
import type { JSX } from "preact";
import type { LinkEventKind, LinkVersionRowFragment } from "../api/operations";
import { Badge } from "../kit/Badge";
import { Button } from "../kit/Button";
import { Time } from "../kit/Time";
import { ChangeList } from "./ChangeList";
import { changeOf, differingFields } from "./changes";

const events: Record<LinkEventKind, string> = {
  CREATED: "Created",
  UPDATED: "Edited",
  DELETED: "Deleted",
  RECOVERED: "Recovered",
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
  const edited = version.fields.filter((field) => field !== "workspace");
  const moved = edited.length < version.fields.length;
  const changes = (created ? differingFields(undefined, version.link) : edited).map((field) =>
    changeOf(field, previous?.link, version.link),
  );
  const actor = version.actorName ?? (created ? null : "Hopline");

  return (
    <li class="history-version">
      <div class="spread">
        <div class="wrap-anywhere">
          <strong>
            {version.kinds
              .map((kind) => (moved && kind === "UPDATED" ? "Moved to another workspace" : events[kind]))
              .join(", ")}
          </strong>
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
      <ChangeList changes={changes} created={created} />
    </li>
  );
}

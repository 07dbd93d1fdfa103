import { ArrowRight } from "lucide-preact";
import type { JSX } from "preact";
import type { Change } from "./changes";
import "./history.css";

/** With `created`, there are no old values to show. */
export function ChangeList({
  changes,
  created,
}: {
  changes: Change[];
  created?: boolean;
}): JSX.Element | null {
  if (changes.length === 0) return null;
  return (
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
  );
}

import type { VNode } from "preact";
import type { AuditEntryRowFragment } from "../api/operations";
import { sentence } from "../kit/format";
import { Table } from "../kit/Table";
import { Time } from "../kit/Time";
import "./settings.css";

type Entry = AuditEntryRowFragment;

export function AuditTable({ entries }: { entries: Entry[] }): VNode {
  return (
    <Table
      label="Audit log"
      rows={entries}
      rowKey={(entry: Entry) => entry.id}
      columns={[
        { header: "Change", cell: (entry: Entry) => <Change entry={entry} /> },
        {
          header: "By",
          wide: true,
          cell: (entry: Entry) => <span class="wrap-anywhere">{actor(entry)}</span>,
        },
        { header: "When", wide: true, cell: (entry: Entry) => <Time at={entry.at} /> },
      ]}
    />
  );
}

function Change({ entry }: { entry: Entry }): VNode {
  return (
    <div class="settings-cell">
      <strong>
        {sentence(entry.action.replace(/^key\./, "api_key.").replaceAll(".", "_")).replace("Api", "API")}
      </strong>
      <span class="muted small">{facts(entry).join(" · ")}</span>
      <span class="muted small settings-phone-only">
        <Time at={entry.at} /> by {actor(entry)}
      </span>
    </div>
  );
}

function actor(entry: Entry): string {
  return entry.actorName ?? entry.actorId ?? "Hopline";
}

function facts({ details, targetId }: Entry): string[] {
  const given = Object.entries(details ?? {}).filter(
    (pair: [string, unknown]): pair is [string, string] => typeof pair[1] === "string" && pair[1] !== "",
  );
  const named = given.some(([key]: [string, string]) => ["name", "email", "host", "code"].includes(key));
  const lines = given.map(
    ([key, value]: [string, string]) => `${sentence(key.replace(/[A-Z]/g, "_$&"))}: ${value}`,
  );
  // An id is noise beside a name, but without one it is all that says what was changed.
  return named || !targetId ? lines : [targetId, ...lines];
}

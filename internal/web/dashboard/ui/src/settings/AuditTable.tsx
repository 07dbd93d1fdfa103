import type { VNode } from "preact";
import type { AuditEntryRowFragment } from "../api/operations";
import type { Pages } from "../api/usePages";
import { sentence } from "../kit/format";
import { PagedTable } from "../kit/PagedTable";
import { Time } from "../kit/Time";
import "./settings.css";

type Entry = AuditEntryRowFragment;

export function AuditTable({ pages, empty }: { pages: Pages<Entry>; empty: VNode }): VNode {
  return (
    <PagedTable
      label="Audit log"
      pages={pages}
      empty={empty}
      rowKey={(entry) => entry.id}
      columns={[
        { header: "Change", cell: (entry) => <Change entry={entry} /> },
        {
          header: "By",
          wide: true,
          cell: (entry) => <span class="wrap-anywhere">{actor(entry)}</span>,
        },
        { header: "When", wide: true, cell: (entry) => <Time at={entry.at} /> },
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

function facts({ action, details, targetId, targetName, workspaceName }: Entry): string[] {
  const given = Object.entries({ ...(details as object | null), workspace: workspaceName }).filter(
    (pair: [string, unknown]): pair is [string, string] =>
      typeof pair[1] === "string" && pair[1] !== "" && pair[0] !== "invitation",
  );
  const lines = given.map(
    ([key, value]) => `${sentence(key.replace(/[A-Z]/g, "_$&")).replace(/\burl\b/i, "URL")}: ${value}`,
  );
  if (targetName) return given.some(([, value]) => value === targetName) ? lines : [targetName, ...lines];
  const named = given.some(([key]) => ["name", "email", "host", "code", "shortUrl"].includes(key));
  // Other targets, such as hosts and queues, are their own names. An invitation's id is shown nowhere else.
  return named || !targetId || action.startsWith("invitation.") ? lines : [targetId, ...lines];
}

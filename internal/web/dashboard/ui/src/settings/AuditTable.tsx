import type { VNode } from "preact";
import type { AuditEntryRowFragment } from "../api/operations";
import type { Pages } from "../api/usePages";
import { sentence } from "../kit/format";
import { href } from "../kit/navigation";
import { PagedTable } from "../kit/PagedTable";
import { Time } from "../kit/Time";
import "./settings.css";

type Entry = AuditEntryRowFragment;

/** The actions whose names do not read well as they are. */
const titles: Record<string, string> = {
  "user.admin_appointed": "Admin appointed",
  "user.admin_removed": "Admin removed",
  "user.email_changed": "E-mail address changed",
  "user.erasure_requested": "Erasure of a user requested",
  "user.recovery_codes_replaced": "Recovery codes replaced",
  "user.second_factor_added": "Second factor added",
  "user.second_factor_removed": "Second factor removed",
  "user.second_factor_reset": "Second factor reset",
  "user.sign_in_link_made": "Sign-in link made",
  "user.sign_on_connected": "Single sign-on connected",
  "user.sign_on_disconnected": "Single sign-on disconnected",
  "workspace.erasure_requested": "Erasure of a workspace requested",
  "link.moved_in": "Link moved here from another workspace",
  "link.moved_out": "Link moved to another workspace",
};

function title({ action, details }: Entry): string {
  if (action === "workspace.second_factor_changed") {
    return `Second factor ${(details as { required: string }).required === "true" ? "required" : "made optional"}`;
  }
  return (
    titles[action] ??
    sentence(action.replace(/^key\./, "api_key.").replaceAll(".", "_")).replace("Api", "API")
  );
}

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
      <strong>{title(entry)}</strong>
      <span class="muted small">{facts(entry).join(" · ")}</span>
      {["member.removed", "member.left"].includes(entry.action) && entry.targetId && (
        <a class="small" href={href("/", { creator: entry.targetId })}>
          See their links
        </a>
      )}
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
      typeof pair[1] === "string" && pair[1] !== "" && !["invitation", "required"].includes(pair[0]),
  );
  const lines = given.map(
    ([key, value]) => `${sentence(key.replace(/[A-Z]/g, "_$&")).replace(/\burl\b/i, "URL")}: ${value}`,
  );
  if (targetName) return given.some(([, value]) => value === targetName) ? lines : [targetName, ...lines];
  const named = given.some(([key]) => ["name", "email", "host", "code", "shortUrl"].includes(key));
  // Other targets, such as hosts and queues, are their own names. An invitation's id is shown nowhere else.
  return named || !targetId || action.startsWith("invitation.") ? lines : [targetId, ...lines];
}

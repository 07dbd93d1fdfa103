import type { ComponentType } from "preact";
import { exec } from "preact-iso/router";
import type { Scope } from "../api/operations";
import { noWorkspace, type Viewer } from "../session/viewer";

export type PageComponent = ComponentType<{ id: string }>;

/** Who may open a page: "ANYONE" needs no sign-in, "USER" no workspace, and "MEMBER" no scope. */
type Need = Scope | "ANYONE" | "USER" | "MEMBER" | "ADMIN";

export interface Route {
  pattern: string;
  need: Need;
  load: () => Promise<PageComponent>;
}

export interface Match extends Route {
  id: string;
}

// The first pattern that matches wins.
const table: [string, Need, Route["load"]][] = [
  ["/sign-in", "ANYONE", async () => (await import("../session/SignInPage")).SignInPage],
  ["/sign-up", "ANYONE", async () => (await import("../session/SignUpPage")).SignUpPage],
  ["/finish-sign-in", "ANYONE", async () => (await import("../session/FinishSignInPage")).FinishSignInPage],
  ["/confirm-email", "ANYONE", async () => (await import("../session/ConfirmEmailPage")).ConfirmEmailPage],
  ["/invite", "ANYONE", async () => (await import("../session/InvitationPage")).InvitationPage],
  ["/reset", "ANYONE", async () => (await import("../session/ResetPage")).ResetPage],
  ["/shorten", "ANYONE", async () => (await import("../anonymous/ShortenPage")).ShortenPage],
  ["/report", "ANYONE", async () => (await import("../sharing/ReportPage")).ReportPage],
  ["/", "READ_LINKS", async () => (await import("../links/LinksPage")).LinksPage],
  ["/tags", "READ_LINKS", async () => (await import("../tags/TagsPage")).TagsPage],
  ["/bundles", "READ_LINKS", async () => (await import("../bundles/BundlesPage")).BundlesPage],
  ["/bundles/:id", "READ_LINKS", async () => (await import("../bundles/BundlePage")).BundlePage],
  ["/trash", "READ_LINKS", async () => (await import("../trash/TrashPage")).TrashPage],
  ["/links/new", "CREATE_LINKS", async () => (await import("../editor/NewLinkPage")).NewLinkPage],
  ["/links/campaign", "CREATE_LINKS", async () => (await import("../campaign/CampaignPage")).CampaignPage],
  [
    "/links/:id",
    "READ_STATS",
    async () => (await import("../analytics/LinkAnalyticsPage")).LinkAnalyticsPage,
  ],
  ["/links/:id/edit", "READ_LINKS", async () => (await import("../editor/EditLinkPage")).EditLinkPage],
  ["/links/:id/qr", "READ_LINKS", async () => (await import("../editor/QrPage")).QrPage],
  ["/links/:id/history", "READ_LINKS", async () => (await import("../editor/HistoryPage")).HistoryPage],
  ["/analytics", "READ_STATS", async () => (await import("../analytics/AnalyticsPage")).AnalyticsPage],
  ["/import", "CREATE_LINKS", async () => (await import("../transfer/ImportsPage")).ImportsPage],
  ["/import/:id", "CREATE_LINKS", async () => (await import("../transfer/ImportPage")).ImportPage],
  [
    "/unknown-codes",
    "READ_STATS",
    async () => (await import("../transfer/UnknownCodesPage")).UnknownCodesPage,
  ],
  ["/export", "READ_LINKS", async () => (await import("../transfer/ExportPage")).ExportPage],
  ["/account", "USER", async () => (await import("../account/AccountPage")).AccountPage],
  ["/settings", "MEMBER", async () => (await import("../settings/WorkspacePage")).WorkspacePage],
  ["/settings/members", "MANAGE", async () => (await import("../settings/MembersPage")).MembersPage],
  ["/settings/keys", "READ_LINKS", async () => (await import("../settings/KeysPage")).KeysPage],
  ["/settings/tools", "CREATE_LINKS", async () => (await import("../settings/ToolsPage")).ToolsPage],
  ["/settings/domains", "MANAGE", async () => (await import("../settings/DomainsPage")).DomainsPage],
  ["/settings/utm", "READ_LINKS", async () => (await import("../editor/UtmTemplatesPage")).UtmTemplatesPage],
  [
    "/settings/reports",
    "READ_STATS",
    async () => (await import("../sharing/SharedReportsPage")).SharedReportsPage,
  ],
  ["/settings/webhooks", "MANAGE", async () => (await import("../settings/WebhooksPage")).WebhooksPage],
  ["/settings/webhooks/:id", "MANAGE", async () => (await import("../settings/WebhookPage")).WebhookPage],
  ["/settings/audit", "MANAGE", async () => (await import("../settings/AuditPage")).AuditPage],
  ["/admin", "ADMIN", async () => (await import("../admin/QueuesPage")).QueuesPage],
  ["/admin/review", "ADMIN", async () => (await import("../admin/ReviewPage")).ReviewPage],
  ["/admin/lists", "ADMIN", async () => (await import("../admin/ListsPage")).ListsPage],
  ["/admin/users", "ADMIN", async () => (await import("../admin/UsersPage")).UsersPage],
  ["/admin/workspaces", "ADMIN", async () => (await import("../admin/WorkspacesPage")).WorkspacesPage],
  ["/admin/domains", "ADMIN", async () => (await import("../admin/AllDomainsPage")).AllDomainsPage],
  [
    "/admin/audit",
    "ADMIN",
    async () => (await import("../admin/InstallationAuditPage")).InstallationAuditPage,
  ],
  ["/explorer", "USER", async () => (await import("../explorer/ExplorerPage")).ExplorerPage],
];

export function matchRoute(path: string): Match | undefined {
  try {
    for (const [pattern, need, load] of table) {
      const found = exec(path, pattern) as { params: { id?: string } } | undefined;
      if (found) return { pattern, need, load, id: found.params.id ?? "" };
    }
  } catch (thrown) {
    // A malformed escape, such as a lone %, names no page.
    if (!(thrown instanceof URIError)) throw thrown;
  }
  return undefined;
}

/** Whether the page shows one workspace's data. */
export function isInWorkspace({ need }: Route): boolean {
  return need !== "ANYONE" && need !== "USER" && need !== "ADMIN";
}

export function mayOpen(viewer: Viewer, { need }: Route): boolean {
  if (need === "ANYONE" || need === "USER") return true;
  if (need === "MEMBER") return viewer.workspace !== noWorkspace && !viewer.managesAnonymous;
  return need === "ADMIN" ? viewer.admin : viewer.can(need);
}

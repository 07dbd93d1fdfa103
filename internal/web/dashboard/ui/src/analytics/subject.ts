import { ApiError, request } from "../api/client";
import {
  AnalyticsBundleLinksDocument,
  AnalyticsLinkFactsDocument,
  AnalyticsWorkspaceFactsDocument,
  type AnalyticsBundleLinksQuery,
} from "../api/operations";

export type Subject =
  | { kind: "workspace" }
  | { kind: "tag"; tag: string }
  | { kind: "link"; id: string }
  | { kind: "bundle"; id: string };

/** A shared report, as someone with no account reads it. */
export interface SharedSubject {
  kind: "report";
  token: string;
  password: string;
  showsDestinations: boolean;
  ofOneLink: boolean;
}

/** What the panel needs to know of its subject, whatever the range. */
export interface Facts {
  /** Where all time starts: the creation, or an earlier click that was imported or moved here. */
  since: string;
  /** The end of the feed. It is read before any figures, so no click falls between them and the live list. */
  cursor: string | null;
  importedClicks: number;
  /** A link's own. */
  shortUrl?: string;
  variants: { id: string; url: string }[];
  /** A bundle's links. Bundles have no feed, so these pick its clicks from the workspace's. */
  linkIds?: Set<string>;
}

export function tagOf(subject: Subject): string | null {
  return subject.kind === "tag" ? subject.tag : null;
}

export function notFound(subject: Subject | SharedSubject): ApiError {
  return new ApiError(`This ${subject.kind} no longer exists.`, "NOT_FOUND");
}

export async function loadFacts(subject: Subject, signal: AbortSignal): Promise<Facts> {
  if (subject.kind === "link") {
    const { link, clicks } = await request(AnalyticsLinkFactsDocument, { id: subject.id }, { signal });
    if (!link?.stats) throw notFound(subject);
    return {
      ...link,
      since: link.stats.from,
      importedClicks: link.importedClicks ?? 0,
      cursor: clicks?.latestCursor ?? null,
    };
  }
  const [{ stats, clicks }, members] = await Promise.all([
    request(AnalyticsWorkspaceFactsDocument, {}, { signal }),
    subject.kind === "bundle" ? loadMembers(subject.id, signal) : undefined,
  ]);
  if (!stats) throw notFound({ kind: "workspace" });
  return {
    since: stats.from,
    cursor: clicks?.latestCursor ?? null,
    importedClicks: 0,
    variants: [],
    ...members,
  };
}

async function loadMembers(
  id: string,
  signal: AbortSignal,
): Promise<Pick<Facts, "linkIds" | "importedClicks">> {
  const members = { linkIds: new Set<string>(), importedClicks: 0 };
  let after: string | null = null;
  do {
    const { bundle }: AnalyticsBundleLinksQuery = await request(
      AnalyticsBundleLinksDocument,
      { id, after },
      { signal },
    );
    if (!bundle?.links) throw notFound({ kind: "bundle", id });
    for (const link of bundle.links.nodes) {
      members.linkIds.add(link.id);
      members.importedClicks += link.importedClicks ?? 0;
    }
    after = bundle.links.pageInfo.hasNextPage ? bundle.links.pageInfo.endCursor : null;
  } while (after);
  return members;
}

import { ApiError, request } from "../api/client";
import {
  AnalyticsBundleTopLinksDocument,
  AnalyticsReportLinksDocument,
  AnalyticsTopLinksDocument,
  type AnalyticsTopLinkFragment,
} from "../api/operations";
import { post } from "../api/transport";
import { bareUrl, shortName } from "../kit/format";
import type { Counts } from "./metric";
import type { ReportQuery } from "./report";
import { tagOf } from "./subject";

export interface RankedLink extends Counts {
  /** Absent in a shared report, whose reader cannot open the link's own page. */
  id?: string;
  key: string;
  label: string;
  detail?: string;
}

function ranked({ link, ...counts }: AnalyticsTopLinkFragment): RankedLink {
  const code = `/${link.code}`;
  return {
    ...counts,
    id: link.id,
    key: link.id,
    label: link.title ?? code,
    detail: link.title === null ? undefined : code,
  };
}

async function load(
  { subject, period, filter, goal }: ReportQuery,
  signal: AbortSignal,
): Promise<RankedLink[] | undefined> {
  const variables = { from: period.from, to: period.to, filter, goal };
  switch (subject.kind) {
    case "link":
      return undefined;
    case "bundle": {
      const { bundle } = await request(
        AnalyticsBundleTopLinksDocument,
        { ...variables, id: subject.id },
        { signal },
      );
      return bundle?.topLinks?.entries.map(ranked);
    }
    case "report": {
      const { token, password, showsDestinations } = subject;
      if (!showsDestinations) return undefined;
      const { openReport } = await post(
        AnalyticsReportLinksDocument,
        { ...variables, token, password },
        { signal },
      );
      return openReport?.links?.map((link) => ({
        ...link,
        key: link.shortUrl,
        label: link.title ?? shortName(link),
        detail: bareUrl(link.url),
      }));
    }
    default:
      return (
        await request(AnalyticsTopLinksDocument, { ...variables, tag: tagOf(subject) }, { signal })
      ).topLinks?.entries.map(ranked);
  }
}

/** The subject's most clicked links. A refusal is returned, since the other figures can stand without them. */
export async function loadRanking(
  query: ReportQuery,
  signal: AbortSignal,
): Promise<RankedLink[] | ApiError | undefined> {
  try {
    return await load(query, signal);
  } catch (error) {
    if (error instanceof ApiError) return error;
    throw error;
  }
}

import { ApiError, request } from "../api/client";
import {
  AnalyticsOfBundleDocument,
  AnalyticsOfLinkDocument,
  AnalyticsOfWorkspaceDocument,
  AnalyticsTopLinksDocument,
  type AnalyticsFiguresFragment,
  type AnalyticsTopLinkFragment,
  type Interval,
} from "../api/operations";
import type { Filter } from "./dimensions";
import type { Period } from "./range";
import { notFound, tagOf, type Subject } from "./subject";

export interface ReportQuery {
  subject: Subject;
  period: Period;
  zone: string;
  filter: Filter;
}

export interface Report {
  figures: AnalyticsFiguresFragment;
  interval: Interval;
  zone: string;
  /** The index in `detailLevels` of the query that succeeded. */
  level: number;
  /** Why some figures are absent. */
  limit?: ApiError;
  /** Absent for a link or a bundle, which the API does not rank. */
  topLinks?: AnalyticsTopLinkFragment[] | ApiError;
}

// The API refuses a whole query that is past a limit, so each of these asks for less than the one before.
const detailLevels = [
  { visitors: true, breakdowns: true, timeline: true },
  { visitors: false, breakdowns: true, timeline: true },
  { visitors: false, breakdowns: false, timeline: true },
  { visitors: false, breakdowns: false, timeline: false },
];

export function isLimit(error: unknown): error is ApiError {
  return error instanceof ApiError && (error.code === "TOO_COMPLEX" || error.code === "PAST_RETENTION");
}

/** Loads the most detailed report that the API allows. It skips the levels that were refused for `last`. */
export async function loadReport(query: ReportQuery, signal: AbortSignal, last?: Report): Promise<Report> {
  const [report, topLinks] = await Promise.all([
    loadMostDetailed(query, signal, last),
    loadTopLinks(query, signal),
  ]);
  return { ...report, topLinks };
}

async function loadMostDetailed(query: ReportQuery, signal: AbortSignal, last?: Report): Promise<Report> {
  let limit = last?.limit;
  for (const [level, wanted] of detailLevels.entries()) {
    if (last && level < last.level) continue;
    try {
      const figures = await loadFigures(query, wanted, signal);
      if (!figures) break;
      return { figures, interval: query.period.interval, zone: query.zone, level, limit };
    } catch (error) {
      if (!isLimit(error) || level === detailLevels.length - 1) throw error;
      limit = error;
    }
  }
  throw notFound(query.subject);
}

async function loadFigures(
  { subject, period, zone, filter }: ReportQuery,
  wanted: (typeof detailLevels)[number],
  signal: AbortSignal,
): Promise<AnalyticsFiguresFragment | null | undefined> {
  const variables = { ...period, ...wanted, filter, timeZone: zone };
  switch (subject.kind) {
    case "link":
      return (await request(AnalyticsOfLinkDocument, { ...variables, id: subject.id }, { signal })).link
        ?.stats;
    case "bundle":
      return (await request(AnalyticsOfBundleDocument, { ...variables, id: subject.id }, { signal })).bundle
        ?.stats;
    default:
      return (await request(AnalyticsOfWorkspaceDocument, { ...variables, tag: tagOf(subject) }, { signal }))
        .stats;
  }
}

async function loadTopLinks(
  { subject, period, filter }: ReportQuery,
  signal: AbortSignal,
): Promise<Report["topLinks"]> {
  if (subject.kind === "link" || subject.kind === "bundle") return undefined;
  const variables = { tag: tagOf(subject), from: period.from, to: period.to, filter };
  try {
    return (await request(AnalyticsTopLinksDocument, variables, { signal })).topLinks?.entries;
  } catch (error) {
    if (error instanceof ApiError) return error;
    throw error;
  }
}

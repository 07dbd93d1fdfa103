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
import { gone, tagOf, type Subject } from "./subject";

export interface Question {
  subject: Subject;
  period: Period;
  zone: string;
  filter: Filter;
}

export interface Report {
  figures: AnalyticsFiguresFragment;
  interval: Interval;
  zone: string;
  /** The place in `depths` of what was asked for. */
  depth: number;
  /** Why some figures are absent. */
  limit?: ApiError;
  /** Absent for a link or a bundle, which the API does not rank. */
  topLinks?: AnalyticsTopLinkFragment[] | ApiError;
}

// The API refuses a whole question that is past a limit, so each of these asks for less than the one before.
const depths = [
  { visitors: true, breakdowns: true, timeline: true },
  { visitors: false, breakdowns: true, timeline: true },
  { visitors: false, breakdowns: false, timeline: true },
  { visitors: false, breakdowns: false, timeline: false },
];

export function isLimit(error: unknown): error is ApiError {
  return error instanceof ApiError && (error.code === "TOO_COMPLEX" || error.code === "PAST_RETENTION");
}

/** Gets all that the API will tell. Given the last report on the same question, it skips what was refused then. */
export async function loadReport(question: Question, signal: AbortSignal, last?: Report): Promise<Report> {
  const [deepest, topLinks] = await Promise.all([
    loadDeepest(question, signal, last),
    loadTopLinks(question, signal),
  ]);
  return { ...deepest, topLinks };
}

async function loadDeepest(question: Question, signal: AbortSignal, last?: Report): Promise<Report> {
  let limit = last?.limit;
  for (const [depth, wanted] of depths.entries()) {
    if (last && depth < last.depth) continue;
    try {
      const figures = await loadFigures(question, wanted, signal);
      if (!figures) break;
      return { figures, interval: question.period.interval, zone: question.zone, depth, limit };
    } catch (error) {
      if (!isLimit(error) || depth === depths.length - 1) throw error;
      limit = error;
    }
  }
  throw gone(question.subject);
}

async function loadFigures(
  { subject, period, zone, filter }: Question,
  wanted: (typeof depths)[number],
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
  { subject, period, filter }: Question,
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

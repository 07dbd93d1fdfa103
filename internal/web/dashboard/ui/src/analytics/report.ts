import { ApiError, request } from "../api/client";
import {
  AnalyticsOfBundleDocument,
  AnalyticsOfLinkDocument,
  AnalyticsOfReportDocument,
  AnalyticsOfWorkspaceDocument,
  type AnalyticsFiguresFragment,
  type EarlierPeriod,
} from "../api/operations";
import { post } from "../api/transport";
import { enumOf, mapCards, type Filter, type Tabs } from "./dimensions";
import { loadRanking, type RankedLink } from "./ranking";
import type { Period } from "./range";
import { notFound, tagOf, type SharedSubject, type Subject } from "./subject";

export interface ReportQuery {
  subject: Subject | SharedSubject;
  period: Period;
  zone: string;
  filter: Filter;
  earlier: EarlierPeriod | null;
  goal: string | null;
  tabs: Tabs;
}

interface Figures {
  figures: AnalyticsFiguresFragment;
  /** The index in `detailLevels` of the query that succeeded. */
  level: number;
  /** Why some figures are absent. */
  limit?: ApiError;
}

export interface Report extends Figures {
  query: ReportQuery;
  /** The figures of the earlier period, if there is one and they could be counted. */
  before?: AnalyticsFiguresFragment;
  /** Why they could not. */
  beforeLimit?: ApiError;
  /** Absent for a link, and for a shared report that shows no links. */
  ranking?: RankedLink[] | ApiError;
}

// The API refuses a whole query that is past a limit, so each of these asks for less than the one before.
const detailLevels = [
  { visitors: true, conversions: true, breakdowns: true, timeline: true },
  { visitors: false, conversions: true, breakdowns: true, timeline: true },
  { visitors: false, conversions: true, breakdowns: false, timeline: true },
  { visitors: false, conversions: false, breakdowns: true, timeline: true },
  { visitors: false, conversions: false, breakdowns: false, timeline: true },
  { visitors: false, conversions: true, breakdowns: false, timeline: false },
  { visitors: false, conversions: false, breakdowns: false, timeline: false },
];

export function isLimit(error: unknown): error is ApiError {
  return error instanceof ApiError && (error.code === "TOO_COMPLEX" || error.code === "PAST_RETENTION");
}

/** Loads the most detailed report that the API allows. It skips the levels that were refused for `last`. */
export async function loadReport(query: ReportQuery, signal: AbortSignal, last?: Report): Promise<Report> {
  const [now, before, ranking] = await Promise.all([
    loadMostDetailed({ ...query, earlier: null }, signal, last),
    query.earlier && loadBefore(query, signal),
    loadRanking(query, signal),
  ]);
  return { ...now, ...before, query, ranking };
}

async function loadBefore(
  query: ReportQuery,
  signal: AbortSignal,
): Promise<Pick<Report, "before" | "beforeLimit">> {
  try {
    return { before: (await loadMostDetailed(query, signal)).figures };
  } catch (error) {
    if (isLimit(error)) return { beforeLimit: error };
    throw error;
  }
}

async function loadMostDetailed(query: ReportQuery, signal: AbortSignal, last?: Figures): Promise<Figures> {
  let limit = last?.limit;
  for (const [level, wanted] of detailLevels.entries()) {
    if (last && level < last.level) continue;
    try {
      const figures = await loadFigures(query, wanted, signal);
      if (!figures) break;
      return { figures, level, limit };
    } catch (error) {
      if (!isLimit(error) || level === detailLevels.length - 1) throw error;
      limit = error;
    }
  }
  throw notFound(query.subject);
}

async function loadFigures(
  { subject, period, zone, filter, earlier, goal, tabs }: ReportQuery,
  wanted: (typeof detailLevels)[number],
  signal: AbortSignal,
): Promise<AnalyticsFiguresFragment | null | undefined> {
  // The variants of different links are no test of each other.
  const ofOneLink = subject.kind === "link" || (subject.kind === "report" && subject.ofOneLink);
  const abTest = ofOneLink && wanted.conversions && wanted.breakdowns && !earlier;
  const variables = {
    ...period,
    ...wanted,
    ...mapCards((card) => enumOf(tabs[card])),
    abTest,
    filter,
    earlier,
    goal,
    timeZone: zone,
  };
  switch (subject.kind) {
    case "link":
      return (await request(AnalyticsOfLinkDocument, { ...variables, id: subject.id }, { signal })).link
        ?.stats;
    case "bundle":
      return (await request(AnalyticsOfBundleDocument, { ...variables, id: subject.id }, { signal })).bundle
        ?.stats;
    case "report": {
      const { token, password } = subject;
      return (await post(AnalyticsOfReportDocument, { ...variables, token, password }, { signal })).openReport
        ?.stats;
    }
    default:
      return (await request(AnalyticsOfWorkspaceDocument, { ...variables, tag: tagOf(subject) }, { signal }))
        .stats;
  }
}

import { request } from "../api/client";
import { AnalyticsByTagDocument, type AnalyticsByTagQuery } from "../api/operations";
import { href } from "../kit/navigation";
import type { Bar } from "./BarList";
import { causeOf } from "./LimitNotice";
import type { Counts } from "./metric";
import type { ReportQuery } from "./report";
import { useThrottledLoad } from "./useThrottledLoad";
import { sameView, type View } from "./useView";

const mostTags = 100;

async function loadTags(
  { period, zone, filter, earlier, goal }: ReportQuery,
  signal: AbortSignal,
): Promise<Map<string, Counts>> {
  const byTag = new Map<string, Counts>();
  const variables = { from: period.from, to: period.to, timeZone: zone, filter, earlier, goal };
  let after: string | null = null;
  do {
    const { tags }: AnalyticsByTagQuery = await request(
      AnalyticsByTagDocument,
      { ...variables, after },
      { signal },
    );
    for (const { name, stats } of tags?.nodes ?? []) if (stats) byTag.set(name, stats);
    after = tags?.pageInfo.hasNextPage ? tags.pageInfo.endCursor : null;
  } while (after && byTag.size < mostTags);
  return byTag;
}

/** The workspace's tags side by side. Each is a query of its own, so they load only when asked for, and are not live. */
export function useTagBars(
  query: ReportQuery | undefined,
  view: View,
): { bars: Bar[] | undefined; note?: string } {
  const key = JSON.stringify(
    query && [
      view.range,
      query.zone,
      query.filter,
      query.earlier,
      query.goal,
      query.period.from?.slice(0, 13),
    ],
  );
  const { data, error, stale } = useThrottledLoad(
    key,
    async (signal) =>
      query &&
      Promise.all([loadTags({ ...query, earlier: null }, signal), query.earlier && loadTags(query, signal)]),
  );
  if (error) return { bars: [], note: `The tags could not be counted. ${causeOf(error)}` };
  if (!data || stale) return { bars: undefined };
  const [now, before] = data;
  const bars = [...now].map(([tag, counts]) => ({
    ...counts,
    key: `tag ${tag}`,
    label: tag,
    before: before?.get(tag),
    href: href("/analytics", { ...sameView(view), tag }),
  }));
  if (now.size === 0) return { bars, note: "No link has a tag." };
  return {
    bars,
    note:
      now.size < mostTags
        ? "A link with several tags counts in each."
        : `These are the first ${String(mostTags)} tags by name. An export by tag has all.`,
  };
}

import { useEffect } from "preact/hooks";
import type { EarlierPeriod } from "../api/operations";
import { useSearch } from "../kit/navigation";
import { browserZone } from "../kit/zone";
import { isZone } from "./calendar";
import {
  allDimensions,
  cards,
  mapCards,
  other,
  sameName,
  type CardName,
  type Dimension,
  type Filter,
  type Tabs,
} from "./dimensions";
import { defaultPreset, isPreset, rangeProblem, type Range } from "./range";

/** All that the reader has chosen, which lives in the page's address. A change of figures is a step in the history. */
export interface View {
  range: Range;
  /** The address names a range that makes no sense, so `range` is the default. */
  badRange: boolean;
  zone: string;
  filter: Filter;
  /** What the range is compared with. All time has nothing before it. */
  earlier: EarlierPeriod | null;
  /** The name of the conversions to count, or null for all. */
  goal: string | null;
  /** The key of the metric that the chart and the cards show. */
  metric: string | undefined;
  tabs: Tabs;
  setEarlier: (earlier: EarlierPeriod | "") => void;
  setGoal: (goal: string | undefined) => void;
  setMetric: (key: string) => void;
  setTab: (card: CardName, dimension: Dimension) => void;
  setRange: (range: Range) => void;
  setZone: (zone: string) => void;
  /** Filters on the value, or stops if that is the filter already. */
  toggle: (dimension: Dimension, name: string) => void;
  clear: (dimensions: Dimension[]) => void;
}

function readRange(search: Record<string, string | undefined>): Range | undefined {
  const { range = defaultPreset, from = "", to = "" } = search;
  if (isPreset(range)) return { kind: range };
  return range === "custom" && !rangeProblem(from, to) ? { kind: "custom", from, to } : undefined;
}

function searchOf(range: Range): Record<string, string | undefined> {
  const days = range.kind === "custom" ? range : undefined;
  return { range: range.kind === defaultPreset ? undefined : range.kind, from: days?.from, to: days?.to };
}

/** The part of the address that shows another subject in the same way. */
export function sameView({
  range,
  zone,
  earlier,
  filter,
  metric,
  goal,
}: View): Record<string, string | undefined> {
  return {
    ...searchOf(range),
    tz: zone,
    compare: earlier?.toLowerCase(),
    metric,
    goal: goal ?? undefined,
    ...filter,
  };
}

const earlierPeriods: EarlierPeriod[] = ["PERIOD_BEFORE", "YEAR_BEFORE"];

export function useView(): View {
  const [search, change] = useSearch();
  const range = readRange(search);
  const zone = search.tz && isZone(search.tz) ? search.tz : browserZone();
  // Without the zone in the address, a colleague elsewhere would get other days and other figures.
  useEffect(() => {
    if (search.tz !== zone) change({ tz: zone }, { replace: true });
  }, [search.tz, zone, change]);

  const filter: Filter = {};
  for (const dimension of allDimensions) {
    const name = search[dimension];
    if (name && name !== other) filter[dimension] = name;
  }
  return {
    range: range ?? { kind: defaultPreset },
    badRange: !range,
    zone,
    filter,
    earlier: earlierPeriods.find((name) => range?.kind !== "all" && sameName(search.compare, name)) ?? null,
    goal: search.goal || null,
    metric: search.metric,
    tabs: mapCards((card) => cards[card].find((dimension) => dimension === search[card]) ?? cards[card][0]),
    setEarlier: (earlier) => change({ compare: earlier.toLowerCase() }),
    setGoal: (goal) => change({ goal }),
    setMetric: (metric) => change({ metric }, { replace: true }),
    setTab: (card, dimension) => change({ [card]: dimension }, { replace: true }),
    setRange: (next) => {
      change(searchOf(next));
    },
    setZone: (tz) => change({ tz }),
    toggle: (dimension, name) => {
      change({ [dimension]: sameName(filter[dimension], name) ? undefined : name });
    },
    clear: (dimensions) => {
      change(Object.fromEntries(dimensions.map((dimension) => [dimension, undefined])));
    },
  };
}

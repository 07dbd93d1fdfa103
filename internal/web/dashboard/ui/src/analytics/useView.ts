import { useEffect } from "preact/hooks";
import { useSearch } from "../kit/navigation";
import { browserZone } from "../kit/zone";
import { isZone } from "./calendar";
import { allDimensions, other, sameName, type Dimension, type Filter } from "./dimensions";
import { defaultPreset, isPreset, rangeProblem, type Range } from "./range";

/** The range, time zone and filters, which live in the page's address. Each change is a step in the history. */
export interface View {
  range: Range;
  /** The address names a range that makes no sense, so `range` is the default. */
  badRange: boolean;
  zone: string;
  filter: Filter;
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

export function searchOf(range: Range): Record<string, string | undefined> {
  const days = range.kind === "custom" ? range : undefined;
  return { range: range.kind === defaultPreset ? undefined : range.kind, from: days?.from, to: days?.to };
}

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

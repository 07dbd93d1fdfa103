import type { AnalyticsMoneyFragment } from "../api/operations";
import { formatCount, formatPercent } from "../kit/format";

/** What a total, a bucket or a row has. The conversions are absent where they could not be counted. */
export interface Counts {
  clicks: number;
  conversions?: number;
  conversionRate?: number | null;
  revenue?: AnalyticsMoneyFragment[];
}

/** A figure that the chart can draw and the cards can be sorted by. */
export interface Metric {
  /** Names it in the page's address. */
  key: string;
  label: string;
  of: (counts: Counts) => number;
  format: (value: number) => string;
}

export const clicks: Metric = {
  key: "clicks",
  label: "Clicks",
  of: (counts) => counts.clicks,
  format: formatCount,
};

const conversions: Metric = {
  key: "conversions",
  label: "Conversions",
  of: (counts) => counts.conversions ?? 0,
  format: formatCount,
};

function revenueIn({ currency, decimals }: AnalyticsMoneyFragment, alone: boolean): Metric {
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  const money = new Intl.NumberFormat("en-GB", { style: "currency", currency, ...digits });
  return {
    key: currency,
    label: alone ? "Revenue" : `Revenue in ${currency}`,
    of: ({ revenue }) => (revenue?.find((sum) => sum.currency === currency)?.amount ?? 0) / 10 ** decimals,
    format: (value) => money.format(value),
  };
}

/** The metrics that any of these totals has something for: clicks, then conversions, then each currency. */
export function metricsOf(...totals: ({ goals?: Pick<Counts, "revenue">[] } | undefined)[]): Metric[] {
  const goals = totals.flatMap((counts) => counts?.goals ?? []);
  if (goals.length === 0) return [clicks];
  const all = goals.flatMap(({ revenue }) => revenue ?? []);
  const sums = new Map(
    all.sort((a, b) => a.currency.localeCompare(b.currency)).map((sum) => [sum.currency, sum]),
  );
  return [clicks, conversions, ...[...sums.values()].map((sum) => revenueIn(sum, sums.size === 1))];
}

export function formatRate(rate: number | null | undefined): string {
  return typeof rate === "number" ? formatPercent(rate) : "–";
}

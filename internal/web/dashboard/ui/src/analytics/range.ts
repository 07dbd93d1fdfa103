import type { Interval } from "../api/operations";
import { addDays, dayOf, firstOfMonth, startOfDay, wallClock } from "./calendar";

export const presets = {
  hour: "Last hour",
  today: "Today",
  "24h": "Last 24 hours",
  "7d": "Last 7 days",
  "30d": "Last 30 days",
  "90d": "Last 90 days",
  month: "This month",
  lastMonth: "Last month",
  year: "This year",
  "12m": "Last 12 months",
  all: "All time",
} as const;

export type Preset = keyof typeof presets;
export const defaultPreset: Preset = "30d";

/** A custom range runs over whole days, written yyyy-mm-dd, and includes the last. */
export type Range = { kind: Preset } | { kind: "custom"; from: string; to: string };

/** An absent end is left to the server: the subject's creation, or the present. */
export interface Period {
  from: string | null;
  to: string | null;
  interval: Interval;
}

export const firstDay = "2000-01-01";
export const lastDay = "2099-12-31";

const minute = 60_000;
const hour = 60 * minute;
const day = 24 * hour;

export function isPreset(text: string): text is Preset {
  return Object.hasOwn(presets, text);
}

/** Says what is wrong with a custom range, if anything. */
export function rangeProblem(from: string, to: string): string | undefined {
  if (!isDay(from) || !isDay(to)) return "Give two dates between 2000 and 2099.";
  return from > to ? "The last day is before the first." : undefined;
}

function isDay(text: string): boolean {
  return text >= firstDay && text <= lastDay && !Number.isNaN(Date.parse(text)) && addDays(text, 0) === text;
}

function period(from: Date | null, to: Date | null, interval: Interval): Period {
  return { from: from?.toISOString() ?? null, to: to?.toISOString() ?? null, interval };
}

function fittingInterval(length: number): Interval {
  if (length < 3.5 * day) return "HOUR";
  if (length < 125 * day) return "DAY";
  return length < 730 * day ? "WEEK" : "MONTH";
}

/**
 * The period that a range means in `zone` at `now`, for a subject whose time starts at `since`.
 * It runs to the end of its last bucket, so that the period before it is cut into the same buckets.
 */
export function periodOf(range: Range, zone: string, since: string, now: Date): Period {
  const today = dayOf(now, zone);
  const midnight = (from: string, daysLater: number): Date => startOfDay(addDays(from, daysLater), zone);
  const months = (first: number, count: number, interval: Interval): Period =>
    period(
      midnight(firstOfMonth(today, first), 0),
      midnight(firstOfMonth(today, first + count), 0),
      interval,
    );
  switch (range.kind) {
    case "hour":
      return period(new Date(now.getTime() - 59 * minute), null, "MINUTE");
    case "today":
      return period(midnight(today, 0), midnight(today, 1), "HOUR");
    case "24h": {
      // Subtracting keeps the right one of an hour that comes twice, which setMinutes would not.
      const thisHour = now.getTime() - wallClock(now, zone).getUTCMinutes() * minute;
      return period(new Date(thisHour - 23 * hour), new Date(thisHour + hour), "HOUR");
    }
    case "7d":
    case "30d":
    case "90d":
      return period(midnight(today, 1 - parseInt(range.kind)), midnight(today, 1), "DAY");
    case "month":
      return months(0, 1, "DAY");
    case "lastMonth":
      return months(-1, 1, "DAY");
    case "year":
      return months(1 - Number(today.slice(5, 7)), 12, "MONTH");
    case "12m":
      return months(-11, 12, "MONTH");
    case "all": {
      const age = now.getTime() - Date.parse(since);
      return period(null, null, age < 3 * hour ? "MINUTE" : fittingInterval(age));
    }
    case "custom": {
      const from = midnight(range.from, 0);
      const to = midnight(range.to, 1);
      return period(from, to, fittingInterval(to.getTime() - from.getTime()));
    }
  }
}

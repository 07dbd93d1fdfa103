import type { AnalyticsFiguresFragment, Interval } from "../api/operations";
import { addDays, dayOf, firstOfMonth, formatIn, startOfDay, wallClock } from "./calendar";

export type Point = NonNullable<AnalyticsFiguresFragment["timeline"]>[number];

type Format = Intl.DateTimeFormatOptions;

const clock: Format = { hour: "2-digit", minute: "2-digit" };
const shortDay: Format = { day: "numeric", month: "short" };
const shortMonth: Format = { month: "short", year: "numeric" };
// The zone's name tells apart the two hours that share a time when the clocks go back.
const moment: Format = { ...shortDay, ...clock, timeZoneName: "short" };
const fullDay: Format = { ...shortDay, weekday: "short", year: "numeric" };
const fullMonth: Format = { month: "long", year: "numeric" };

/** A bucket's name on the axis. */
export function tickLabel(start: string, interval: Interval, zone: string): string {
  const date = new Date(start);
  if (interval === "MONTH") return formatIn(zone, shortMonth, date);
  const withinDay = interval === "MINUTE" || (interval === "HOUR" && wallClock(date, zone).getUTCHours() > 0);
  return formatIn(zone, withinDay ? clock : shortDay, date);
}

/** A bucket's name in full. */
export function bucketLabel(start: string, interval: Interval, zone: string): string {
  const format = { MINUTE: moment, HOUR: moment, DAY: fullDay, WEEK: fullDay, MONTH: fullMonth }[interval];
  return (interval === "WEEK" ? "Week from " : "") + formatIn(zone, format, new Date(start));
}

/** A range in words. It has times only where it starts or ends within a day. */
export function rangeLabel({ from, to }: { from: string; to: string }, zone: string): string {
  const [start, end] = [new Date(from), new Date(to)];
  const whole = [start, end].every(
    (date) => startOfDay(dayOf(date, zone), zone).getTime() === date.getTime(),
  );
  const format = new Intl.DateTimeFormat("en-GB", {
    dateStyle: "medium",
    timeStyle: whole ? undefined : "short",
    timeZone: zone,
  });
  return format.formatRange(start, whole && end > start ? end.getTime() - 1 : end);
}

/** A visitor is recognised for one day only, so a longer bucket holds the sum of its days. */
export function visitorsLabel(interval: Interval): string {
  return interval === "WEEK" || interval === "MONTH" ? "Daily visitors, summed" : "Visitors";
}

/** How many of the buckets have begun. The others are in the future, where zero would be a false figure. */
export function begun(points: Point[], asOf: string): number {
  const now = Date.parse(asOf);
  return (
    points.findLastIndex((point) => point.clicks > 0 || point.conversions || Date.parse(point.start) <= now) +
    1
  );
}

/** Whether the bucket is still filling. */
export function isOpen(point: Point, interval: Interval, zone: string, asOf: string): boolean {
  const [start, now] = [new Date(point.start), new Date(asOf)];
  if (interval === "MINUTE" || interval === "HOUR")
    return now.getTime() - start.getTime() < (interval === "HOUR" ? 3_600_000 : 60_000);
  const first = dayOf(start, zone);
  const next = interval === "MONTH" ? firstOfMonth(first, 1) : addDays(first, interval === "DAY" ? 1 : 7);
  return dayOf(now, zone) < next;
}

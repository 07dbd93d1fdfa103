import type { AnalyticsFiguresFragment, Interval } from "../api/operations";

export type Point = NonNullable<AnalyticsFiguresFragment["timeline"]>[number];

function format(options: Intl.DateTimeFormatOptions): Intl.DateTimeFormat {
  return new Intl.DateTimeFormat("en-GB", options);
}

const clock = format({ hour: "2-digit", minute: "2-digit" });
const shortDay = format({ day: "numeric", month: "short" });
const shortMonth = format({ month: "short", year: "numeric" });
// The zone's name tells apart the two hours that share a time when the clocks go back.
const moment = format({
  day: "numeric",
  month: "short",
  hour: "2-digit",
  minute: "2-digit",
  timeZoneName: "short",
});
const fullDay = format({ weekday: "short", day: "numeric", month: "short", year: "numeric" });
const fullMonth = format({ month: "long", year: "numeric" });

/** A bucket's name on the axis. */
export function tickLabel(start: string, interval: Interval): string {
  const date = new Date(start);
  if (interval === "MONTH") return shortMonth.format(date);
  const withinDay = interval === "MINUTE" || (interval === "HOUR" && date.getHours() > 0);
  return (withinDay ? clock : shortDay).format(date);
}

/** A bucket's name in full. */
export function bucketLabel(start: string, interval: Interval): string {
  const date = new Date(start);
  switch (interval) {
    case "MINUTE":
    case "HOUR":
      return moment.format(date);
    case "DAY":
      return fullDay.format(date);
    case "WEEK":
      return `Week from ${fullDay.format(date)}`;
    case "MONTH":
      return fullMonth.format(date);
  }
}

/** How many of the buckets have begun. The others are in the future, where zero would be a false figure. */
export function begun(points: Point[], asOf: string): number {
  const now = Date.parse(asOf);
  return points.findLastIndex((point) => point.clicks > 0 || Date.parse(point.start) <= now) + 1;
}

/** Whether the bucket is still filling. */
export function isOpen(point: Point, interval: Interval, asOf: string): boolean {
  const end = new Date(point.start);
  if (interval === "MONTH") end.setMonth(end.getMonth() + 1);
  else if (interval === "DAY" || interval === "WEEK")
    end.setDate(end.getDate() + (interval === "DAY" ? 1 : 7));
  else end.setTime(end.getTime() + (interval === "HOUR" ? 3_600_000 : 60_000));
  return end.getTime() > Date.parse(asOf);
}

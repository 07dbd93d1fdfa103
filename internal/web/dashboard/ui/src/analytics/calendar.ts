// Days in a named time zone. A day is written yyyy-mm-dd, and may have 23 or 25 hours.

const dayMs = 86_400_000;
const formats = new Map<string, Intl.DateTimeFormat>();

/** Keeps each format, because making one takes far longer than using it. */
export function formatIn(timeZone: string, options: Intl.DateTimeFormatOptions, date: Date): string {
  const key = timeZone + JSON.stringify(options);
  const format = formats.get(key) ?? new Intl.DateTimeFormat("en-GB", { ...options, timeZone });
  formats.set(key, format);
  return format.format(date);
}

export function isZone(name: string): boolean {
  try {
    return formatIn(name, {}, new Date()) !== "";
  } catch {
    return false;
  }
}

/** How far the zone's clocks are ahead of UTC at that moment, in milliseconds. */
function offsetAt(time: number, zone: string): number {
  const text = formatIn(zone, { timeZoneName: "longOffset" }, new Date(time));
  const [, sign = "+", hours = "0", minutes = "0"] = /([+-])(\d\d):(\d\d)/.exec(text) ?? [];
  return (sign === "+" ? 60_000 : -60_000) * (Number(hours) * 60 + Number(minutes));
}

/** A date whose UTC fields read as the zone's clocks do at that moment. */
export function wallClock(date: Date, zone: string): Date {
  return new Date(date.getTime() + offsetAt(date.getTime(), zone));
}

export function dayOf(date: Date, zone: string): string {
  return wallClock(date, zone).toISOString().slice(0, 10);
}

export function addDays(day: string, count: number): string {
  return dayOf(new Date(Date.parse(day) + count * dayMs), "UTC");
}

/** The first day of the month that is `monthsLater` after this day's. */
export function firstOfMonth(day: string, monthsLater: number): string {
  const date = new Date(day);
  date.setUTCMonth(date.getUTCMonth() + monthsLater, 1);
  return dayOf(date, "UTC");
}

/** The day's first moment, which is not midnight where the clocks skip that. */
export function startOfDay(day: string, zone: string): Date {
  const midnight = Date.parse(day);
  const early = new Date(midnight - offsetAt(midnight - dayMs, zone));
  const late = new Date(midnight - offsetAt(midnight + dayMs, zone));
  // The two differ only if the clocks change near this day.
  const starts = [early, late].filter((date) => dayOf(date, zone) >= day);
  return new Date(Math.min(...starts.map(Number)));
}

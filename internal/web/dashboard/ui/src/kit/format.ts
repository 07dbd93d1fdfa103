const locale = "en-GB";
const count = new Intl.NumberFormat(locale);
// British English would write a million as "1m", which reads as a minute on a time chart.
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const percent = new Intl.NumberFormat(locale, { style: "percent", maximumFractionDigits: 1 });
const date = new Intl.DateTimeFormat(locale, { dateStyle: "medium" });
const dateTime = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" });
const list = new Intl.ListFormat(locale);
const relative = new Intl.RelativeTimeFormat(locale);

const secondsIn: [Intl.RelativeTimeFormatUnit, number][] = [
  ["year", 365 * 86_400],
  ["month", 30 * 86_400],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
];

export function formatCount(n: number): string {
  return count.format(n);
}

export function formatCompact(n: number): string {
  return compact.format(n);
}

/** Takes a share from 0 to 1. */
export function formatPercent(share: number): string {
  return share > 0 && share < 0.001 ? "<0.1%" : percent.format(share);
}

export function formatDate(iso: string): string {
  return date.format(new Date(iso));
}

export function formatDateTime(iso: string): string {
  return dateTime.format(new Date(iso));
}

/** "3 hours ago" or "in 7 days". */
export function formatAgo(iso: string): string {
  const seconds = (Date.parse(iso) - Date.now()) / 1000;
  for (const [unit, size] of secondsIn) {
    if (Math.abs(seconds) >= size * 0.98) return relative.format(Math.round(seconds / size), unit);
  }
  return seconds > 5 ? "in under a minute" : "just now";
}

/** "30 days" or "12 hours", rounded down. */
export function formatPeriod(seconds: number): string {
  const [unit, size] = secondsIn.find(([, size]) => size <= Math.min(seconds, 86_400)) ?? ["second", 1];
  return plural(Math.floor(seconds / size), unit);
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return plural(bytes, "byte");
  const power = Math.min(4, Math.floor(Math.log2(bytes) / 10));
  return `${count.format(Number((bytes / 1024 ** power).toFixed(1)))} ${"KMGT".charAt(power - 1)}B`;
}

/** "a, b and c". */
export function formatList(items: string[]): string {
  return list.format(items);
}

/** "1 link" or "1,204 links". */
export function plural(n: number, one: string, many: string = `${one}s`): string {
  return `${formatCount(n)} ${n === 1 ? one : many}`;
}

/** A URL without its scheme, and without the slash after a bare host. */
export function bareUrl(url: string): string {
  return url.replace(/^https?:\/\//i, "").replace(/^([^/]+)\/$/, "$1");
}

/** The short URL as people read it: without its scheme, and with its code in its own script. */
export function shortName(link: { shortUrl: string }): string {
  return decodeURI(bareUrl(link.shortUrl));
}

/** "CREATE_LINKS" as "Create links". */
export function sentence(name: string): string {
  const words = name.replaceAll("_", " ").toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

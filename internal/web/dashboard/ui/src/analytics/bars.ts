import { CircleHelp, Link2, Monitor, QrCode, Smartphone, Tablet, type LucideIcon } from "lucide-preact";
import type { Bar } from "./BarList";
import { other, sameName, sliceLabel, unknown, type CardName, type Dimension } from "./dimensions";
import type { Report } from "./report";
import type { View } from "./useView";

const icons = new Map<string, LucideIcon>([
  ["device desktop", Monitor],
  ["device mobile", Smartphone],
  ["device tablet", Tablet],
  [`device ${unknown}`, CircleHelp],
  ["source link", Link2],
  ["source qr", QrCode],
]);

/** A bar for each value of one of the report's breakdowns, also for those that only the earlier period has. */
export function barsOf(
  report: Report,
  field: CardName | "domain" | "variant",
  dimension: Dimension,
  view: View,
): Bar[] {
  const [now = [], before] = [report.figures[field], report.before?.[field]];
  // A value that a list does not name had nothing, unless it may be among the list's others.
  const nothingIn = (list: typeof now): boolean => !list.some(({ name }) => name === other);
  const gone = nothingIn(now)
    ? (before ?? []).filter((old) => old.name !== other && !now.some(({ name }) => sameName(name, old.name)))
    : [];
  return [...now, ...gone.map(({ name }) => ({ name, clicks: 0 }))].map(({ name, ...counts }) => ({
    ...counts,
    key: name,
    label: sliceLabel(dimension, name),
    icon: icons.get(`${dimension} ${name}`),
    before:
      before && name !== other
        ? (before.find((old) => sameName(name, old.name)) ?? (nothingIn(before) ? { clicks: 0 } : undefined))
        : undefined,
    selected: sameName(view.filter[dimension], name),
    onSelect: name === other ? undefined : (): void => view.toggle(dimension, name),
  }));
}

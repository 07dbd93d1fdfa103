import type { RedirectType } from "../api/operations";
import { formatDateTime } from "../kit/format";
import { incompleteTime } from "./TimeField";
import { countryName } from "./audience";
import type { RuleDraft } from "./draft";

export const redirectNames: Record<RedirectType, string> = {
  FOUND: "302 Found",
  MOVED_PERMANENTLY: "301 Moved permanently",
  TEMPORARY_REDIRECT: "307 Temporary redirect",
  PERMANENT_REDIRECT: "308 Permanent redirect",
};

/** Such as "Starts 1 Mar 2026, 09:00", or "" without a whole time. */
export function timePhrase(lead: string, time: string): string {
  return time && time !== incompleteTime ? `${lead} ${formatDateTime(time)}` : "";
}

/** A "name: value" for each part that has a value. */
export function namedValues(group: Record<string, string>): string[] {
  return Object.entries(group).flatMap(([name, value]) => (value ? [`${name}: ${value}`] : []));
}

export function ruleConditions(rule: RuleDraft): string {
  const lists = [rule.countries.map(countryName), rule.devices, rule.operatingSystems, rule.languages];
  return [
    ...lists.map((list) => list.join(" or ")),
    ...rule.parameters.map(({ name, value }) => (value ? `?${name}=${value}` : `?${name}`)),
    timePhrase("from", rule.from),
    timePhrase("until", rule.until),
  ]
    .filter(Boolean)
    .join(", ");
}

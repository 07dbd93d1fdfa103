import type { LinkSettingsFragment } from "../api/operations";
import { formatDateTime, sentence } from "../kit/format";
import { type Draft, draftOf } from "./draft";
import { namedValues, redirectNames, ruleConditions } from "./wording";

export interface Change {
  label: string;
  /** Lines of text. None means no value. */
  before: string[];
  after: string[];
}

type Describe = (draft: Draft) => string | string[];

const yesNo = (on: boolean): string => (on ? "Yes" : "No");
const time = (iso: string): string => iso && formatDateTime(iso);

const settings: Record<string, [label: string, describe: Describe]> = {
  url: ["Destination", (draft) => draft.url],
  alias: ["Short code", (draft) => draft.alias],
  title: ["Title", (draft) => draft.title],
  tags: ["Tags", (draft) => draft.tags.join(", ")],
  disabled: ["Disabled", (draft) => yesNo(draft.disabled)],
  startsAt: ["Starts", (draft) => time(draft.startsAt)],
  expiresAt: ["Expires", (draft) => time(draft.expiresAt)],
  maxClicks: ["Click cap", (draft) => draft.maxClicks],
  fallbackUrl: ["Fallback", (draft) => draft.fallbackUrl],
  fallbackWhenBroken: ["Fallback when broken", (draft) => yesNo(draft.fallbackWhenBroken)],
  redirectType: ["Redirect status", (draft) => redirectNames[draft.redirectType]],
  forwardQuery: ["Forward the query", (draft) => yesNo(draft.forwardQuery)],
  rules: [
    "Routing rules",
    (draft) => draft.rules.map((rule, i) => `${i + 1}. ${ruleConditions(rule)} → ${rule.url}`),
  ],
  variants: [
    "A/B test",
    (draft) => draft.variants.map(({ id, url, weight }) => `${id}, weight ${weight} → ${url}`),
  ],
  deepLinks: [
    "Deep links",
    ({ deepLinks: { ios, android, fallback } }) =>
      namedValues({ iOS: ios, Android: android, "Without the app": fallback }),
  ],
  utm: ["UTM parameters", (draft) => namedValues(draft.utm)],
  card: [
    "Social card",
    ({ card }) => namedValues({ Title: card.title, Description: card.description, Image: card.imageUrl }),
  ],
  externalId: ["External ID", (draft) => draft.externalId],
  metadata: ["Metadata", (draft) => draft.metadata],
};

function lines(describe: Describe, link?: LinkSettingsFragment): string[] {
  return [describe(draftOf(link))].flat().filter(Boolean);
}

export function changeOf(
  field: string,
  before: LinkSettingsFragment | undefined,
  after: LinkSettingsFragment,
): Change {
  const setting = settings[field];
  if (setting) {
    const [label, describe] = setting;
    return { label, before: before ? lines(describe, before) : [], after: lines(describe, after) };
  }
  switch (field) {
    case "password":
      return {
        label: "Password",
        before: before?.hasPassword ? ["Set"] : [],
        after: after.hasPassword ? [before?.hasPassword ? "Replaced" : "Set"] : [],
      };
    case "broken":
      return { label: "Destination check", before: ["Broken"], after: ["Answers again"] };
    default:
      return { label: sentence(field), before: ["As it was"], after: ["Changed"] };
  }
}

/** The fields in which two states of a link differ. Without `before`, that is a blank link. */
export function differingFields(
  before: LinkSettingsFragment | undefined,
  after: LinkSettingsFragment,
): string[] {
  const differing = Object.entries(settings).filter(
    ([, [, describe]]) => lines(describe, before).join() !== lines(describe, after).join(),
  );
  const password = after.hasPassword !== (before?.hasPassword ?? false);
  return [...differing.map(([field]) => field), ...(password ? ["password"] : [])];
}

export function changesBetween(before: LinkSettingsFragment, after: LinkSettingsFragment): Change[] {
  return differingFields(before, after).map((field) => changeOf(field, before, after));
}

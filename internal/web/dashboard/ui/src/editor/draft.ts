import type { CodeStyle, LinkSettingsFragment, RedirectType, UtmValuesFragment } from "../api/operations";

export interface RuleDraft {
  countries: string[];
  devices: string[];
  operatingSystems: string[];
  languages: string[];
  parameters: { name: string; value: string }[];
  from: string;
  until: string;
  url: string;
}

export interface VariantDraft {
  id: string;
  url: string;
  weight: string;
}

export const utmNames = ["source", "medium", "campaign", "term", "content"] as const;
export type UtmDraft = Record<(typeof utmNames)[number], string>;

/** What the form holds. "" is no value, and a time stays as the server wrote it until it is edited. */
export interface Draft {
  url: string;
  alias: string;
  title: string;
  fetchTitle: boolean;
  tags: string[];
  startsAt: string;
  expiresAt: string;
  maxClicks: string;
  fallbackUrl: string;
  fallbackWhenBroken: boolean;
  redirectType: RedirectType;
  forwardQuery: boolean;
  rules: RuleDraft[];
  variants: VariantDraft[];
  deepLinks: Record<"ios" | "android" | "fallback", string>;
  utm: UtmDraft;
  password: string;
  card: Record<"title" | "description" | "imageUrl", string>;
  externalId: string;
  metadata: string;

  // Only for a new link.
  domain: string;
  codeStyle: CodeStyle | "";
  prefix: string;
  reuseExisting: boolean;
  neverExpires: boolean;

  // Only for an edit.
  disabled: boolean;
  removePassword: boolean;
  resetSpentClicks: boolean;
}

export const blankRule: RuleDraft = {
  countries: [],
  devices: [],
  operatingSystems: [],
  languages: [],
  parameters: [],
  from: "",
  until: "",
  url: "",
};

export function utmDraft(utm?: UtmValuesFragment | null): UtmDraft {
  return {
    source: utm?.source ?? "",
    medium: utm?.medium ?? "",
    campaign: utm?.campaign ?? "",
    term: utm?.term ?? "",
    content: utm?.content ?? "",
  };
}

/** The draft of a saved link, or a blank one. */
export function draftOf(link?: LinkSettingsFragment): Draft {
  const metadata = link?.metadata ?? null;
  return {
    url: link?.url ?? "",
    alias: link?.code ?? "",
    title: link?.title ?? "",
    fetchTitle: link?.fetchingTitle ?? false,
    tags: link?.tags ?? [],
    startsAt: link?.startsAt ?? "",
    expiresAt: link?.expiresAt ?? "",
    maxClicks: String(link?.maxClicks ?? ""),
    fallbackUrl: link?.fallbackUrl ?? "",
    fallbackWhenBroken: link?.fallbackWhenBroken ?? false,
    redirectType: link?.redirectType ?? "FOUND",
    forwardQuery: link?.forwardQuery ?? false,
    rules: (link?.rules ?? []).map((rule) => ({
      ...rule,
      parameters: rule.parameters.map(({ name, value }) => ({ name, value: value ?? "" })),
      from: rule.from ?? "",
      until: rule.until ?? "",
    })),
    variants: (link?.variants ?? []).map((variant) => ({ ...variant, weight: String(variant.weight) })),
    deepLinks: {
      ios: link?.deepLinks?.ios ?? "",
      android: link?.deepLinks?.android ?? "",
      fallback: link?.deepLinks?.fallback ?? "",
    },
    utm: utmDraft(link?.utm),
    password: "",
    card: {
      title: link?.card?.title ?? "",
      description: link?.card?.description ?? "",
      imageUrl: link?.card?.imageUrl ?? "",
    },
    externalId: link?.externalId ?? "",
    metadata: metadata === null ? "" : JSON.stringify(metadata, null, 2),
    domain: "",
    codeStyle: "",
    prefix: "",
    reuseExisting: false,
    neverExpires: false,
    disabled: link?.disabled ?? false,
    removePassword: false,
    resetSpentClicks: false,
  };
}

export function changedFields(before: Draft, after: Draft): (keyof Draft)[] {
  return (Object.keys(after) as (keyof Draft)[]).filter(
    (field) => JSON.stringify(before[field]) !== JSON.stringify(after[field]),
  );
}

export function replaced<T>(items: T[], index: number, change: Partial<T>): T[] {
  return items.map((item, i) => (i === index ? { ...item, ...change } : item));
}

export function without<T>(items: T[], index: number): T[] {
  return items.filter((_, i) => i !== index);
}

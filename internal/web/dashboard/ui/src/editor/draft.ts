import type { CodeStyle, LinkSettingsFragment, UtmValuesFragment } from "../api/operations";
import { fieldList, type FieldName, fields } from "./fields";

export const utmNames = ["source", "medium", "campaign", "term", "content"] as const;

type Settings = { [Name in FieldName]: ReturnType<(typeof fields)[Name]["read"]> };

/** The choices of the form that a saved link does not have. */
const blankOptions = {
  // Only for a new link.
  domain: "",
  codeStyle: "" as CodeStyle | "",
  prefix: "",
  reuseExisting: false,
  neverExpires: false,

  // Only for an edit.
  removePassword: false,
  resetSpentClicks: false,
};

/** What the form holds. "" is no value, and a time stays as the server wrote it until it is edited. */
export type Draft = Settings & typeof blankOptions;
export type RuleDraft = Draft["rules"][number];
export type VariantDraft = Draft["variants"][number];
export type UtmDraft = Draft["utm"];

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
  return fields.utm.read({ utm });
}

/** The draft of a saved link, or a blank one. */
export function draftOf(link?: LinkSettingsFragment): Draft {
  const settings = Object.fromEntries(fieldList.map(([name, field]) => [name, field.read(link ?? {})]));
  return { ...(settings as Settings), ...blankOptions };
}

/** The draft of a link's duplicate. It lacks what must differ between links, and an expiry that has passed. */
export function duplicateOf(link: LinkSettingsFragment & { hasSecretCode: boolean }, hosts: string[]): Draft {
  return {
    ...draftOf(link),
    alias: "",
    externalId: "",
    disabled: false,
    domain: hosts.includes(link.domain) ? link.domain : "",
    codeStyle: link.hasSecretCode ? "SECRET" : "",
    expiresAt: link.expiresAt && Date.parse(link.expiresAt) > Date.now() ? link.expiresAt : "",
    neverExpires: link.expiresAt === null,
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

import { parseExactly } from "../api/json";
import type { LinkSettingsFragment, UpdateLinkInput } from "../api/operations";
import { formatDateTime } from "../kit/format";
import { namedValues, redirectNames, ruleConditions } from "./wording";

/** A saved link, or `{}` for a new one. */
type Link = Partial<LinkSettingsFragment>;
type Settings = Required<Omit<UpdateLinkInput, "utmTemplate" | "resetSpentClicks">>;
type NameOf<T> = { [Name in keyof Link]-?: Link[Name] extends T | undefined ? Name : never }[keyof Link];

/** One setting of a link. `Value` is what the form holds, and `Input` is what the API takes. */
export interface Field<Value = unknown, Input = unknown> {
  /** Names the field in a list of changes. A field without a label is not compared. */
  label?: string;
  read(link: Link): Value;
  /** Gives null for no value. The draft must have passed validateDraft. */
  toInput(value: Value): Input;
  /** Gives the lines of text for a list of changes. The default is the value itself. */
  describe?(value: Value): string | string[];
}

const field = <Value, Input>(definition: Field<Value, Input>): Field<Value, Input> => definition;
const yesNo = (on: boolean): string => (on ? "Yes" : "No");
const unlessEmpty = <T>(items: T[]): T[] | null => (items.length > 0 ? items : null);

function text(name: NameOf<string | null>, label: string): Field<string, string | null> {
  return { label, read: (link) => link[name] ?? "", toInput: (value) => value || null };
}

function time(name: NameOf<string | null>, label: string): Field<string, string | null> {
  return { ...text(name, label), describe: (iso) => iso && formatDateTime(iso) };
}

function flag(name: NameOf<boolean>, label?: string): Field<boolean, boolean> {
  return { label, read: (link) => link[name] ?? false, toInput: Boolean, describe: yesNo };
}

/** An object of texts. `labels` names each of its parts. */
function group<Part extends string>(
  name: NameOf<Record<Part, string | null> | null>,
  label: string,
  labels: Record<Part, string>,
): Field<Record<Part, string>, Partial<Record<Part, string>> | null> {
  const parts = Object.keys(labels) as Part[];
  const record = (some: Part[], values?: Record<Part, string | null> | null): Record<Part, string> =>
    Object.fromEntries(some.map((part) => [part, values?.[part] ?? ""])) as Record<Part, string>;
  return {
    label,
    read: (link) => record(parts, link[name] as Record<Part, string | null> | null | undefined),
    toInput(values) {
      const given = parts.filter((part) => values[part]);
      return given.length > 0 ? record(given, values) : null;
    },
    describe: (values) => namedValues(Object.fromEntries(parts.map((part) => [labels[part], values[part]]))),
  };
}

/**
 * The settings that the editor saves, in the order of a list of changes. The draft, the inputs and the
 * lists of changes are all made from this table. A field of UpdateLinkInput that it lacks is a type error.
 */
export const fields = {
  url: { ...text("url", "Destination"), toInput: String },
  alias: { ...text("code", "Short code"), toInput: (alias: string) => alias.trim() },
  title: text("title", "Title"),
  fetchTitle: flag("fetchingTitle"),
  tags: field({
    label: "Tags",
    read: (link) => link.tags ?? [],
    toInput: (tags) => unlessEmpty(tags),
    describe: (tags) => tags.join(", "),
  }),
  disabled: flag("disabled", "Disabled"),
  startsAt: time("startsAt", "Starts"),
  expiresAt: time("expiresAt", "Expires"),
  maxClicks: field({
    label: "Click cap",
    read: (link) => String(link.maxClicks ?? ""),
    toInput: (cap) => (cap.trim() ? Number(cap) : null),
  }),
  fallbackUrl: text("fallbackUrl", "Fallback"),
  fallbackWhenBroken: flag("fallbackWhenBroken", "Fallback when broken"),
  redirectType: field({
    label: "Redirect status",
    read: (link) => link.redirectType ?? "FOUND",
    toInput: (type) => type,
    describe: (type) => redirectNames[type],
  }),
  forwardQuery: flag("forwardQuery", "Forward the query"),
  forwardPath: flag("forwardPath", "Forward the path"),
  trackConversions: flag("trackConversions", "Track conversions"),
  rules: field({
    label: "Routing rules",
    read: ({ rules = [] }) => rules.map((rule) => withBlanks<string>(rule, "")),
    toInput: (rules) => unlessEmpty(rules.map((rule) => withBlanks(rule, null))),
    describe: (rules): string[] => rules.map((rule, i) => `${i + 1}. ${ruleConditions(rule)} → ${rule.url}`),
  }),
  variants: field({
    label: "A/B test",
    read: ({ variants = [] }) => variants.map((each) => ({ ...each, weight: String(each.weight) })),
    toInput: (variants) =>
      unlessEmpty(variants.map(({ id, url, weight }) => ({ id: id || null, url, weight: Number(weight) }))),
    describe: (variants) => variants.map(({ id, url, weight }) => `${id}, weight ${weight} → ${url}`),
  }),
  deepLinks: group("deepLinks", "Deep links", {
    ios: "iOS",
    android: "Android",
    fallback: "Without the app",
  }),
  utm: group("utm", "UTM parameters", {
    source: "source",
    medium: "medium",
    campaign: "campaign",
    term: "term",
    content: "content",
  }),
  password: field({ read: (): string => "", toInput: (password) => password || null }),
  card: group("card", "Social card", { title: "Title", description: "Description", imageUrl: "Image" }),
  externalId: text("externalId", "External ID"),
  metadata: field({
    label: "Metadata",
    read: ({ metadata = null }) => (metadata === null ? "" : JSON.stringify(metadata, null, 2)),
    toInput: (json) => (json.trim() ? parseExactly(json) : null),
  }),
} satisfies { [Name in keyof Settings]: Field<unknown, Settings[Name]> };

export type FieldName = keyof typeof fields;
export const fieldList = Object.entries(fields) as [FieldName, Field][];

/** Writes `blank` for each part of a rule that has no value: the form holds "", and the API takes null. */
function withBlanks<Blank>(rule: LinkSettingsFragment["rules"][number], blank: Blank) {
  return {
    ...rule,
    parameters: rule.parameters.map(({ name, value }) => ({ name, value: value || blank })),
    from: rule.from || blank,
    until: rule.until || blank,
  };
}

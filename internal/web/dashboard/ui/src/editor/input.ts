import { parseExactly } from "../api/json";
import type { CreateLinkInput, UpdateLinkInput } from "../api/operations";
import { changedFields, type Draft, draftOf } from "./draft";

type Shared = Required<Omit<UpdateLinkInput, "disabled" | "utmTemplate" | "resetSpentClicks">>;

function unlessBlank<T extends Record<string, string>>(group: T): Partial<T> | null {
  const given = Object.entries(group).filter(([, value]) => value !== "");
  return given.length > 0 ? (Object.fromEntries(given) as Partial<T>) : null;
}

function unlessEmpty<T>(items: T[]): T[] | null {
  return items.length > 0 ? items : null;
}

/** Every field that a create and an edit share, with null for no value. The draft must have no mistakes. */
function values(draft: Draft): Shared {
  return {
    url: draft.url,
    alias: draft.alias.trim(),
    title: draft.title || null,
    fetchTitle: draft.fetchTitle,
    tags: unlessEmpty(draft.tags),
    startsAt: draft.startsAt || null,
    expiresAt: draft.expiresAt || null,
    maxClicks: draft.maxClicks.trim() ? Number(draft.maxClicks) : null,
    fallbackUrl: draft.fallbackUrl || null,
    fallbackWhenBroken: draft.fallbackWhenBroken,
    redirectType: draft.redirectType,
    forwardQuery: draft.forwardQuery,
    rules: unlessEmpty(
      draft.rules.map((rule) => ({
        ...rule,
        parameters: rule.parameters.map(({ name, value }) => ({ name, value: value || null })),
        from: rule.from || null,
        until: rule.until || null,
      })),
    ),
    variants: unlessEmpty(
      draft.variants.map(({ id, url, weight }) => ({ id: id || null, url, weight: Number(weight) })),
    ),
    deepLinks: unlessBlank(draft.deepLinks),
    utm: unlessBlank(draft.utm),
    password: draft.password || null,
    card: unlessBlank(draft.card),
    externalId: draft.externalId || null,
    metadata: draft.metadata.trim() ? parseExactly(draft.metadata) : null,
  };
}

function changedValues(before: Draft, after: Draft): Partial<Shared> {
  const changed: string[] = changedFields(before, after);
  return Object.fromEntries(Object.entries(values(after)).filter(([field]) => changed.includes(field)));
}

/** Holds only what changed, so that the rest of the link, and another's edit of it, stay as they are. */
export function updateInput(before: Draft, after: Draft): UpdateLinkInput {
  return {
    ...changedValues(before, after),
    ...(after.disabled !== before.disabled && { disabled: after.disabled }),
    ...(after.removePassword && { password: null }),
    ...(after.resetSpentClicks && { resetSpentClicks: true }),
  };
}

export function createInput(draft: Draft): CreateLinkInput {
  const alias = draft.alias.trim();
  return {
    ...changedValues(draftOf(), draft),
    url: draft.url,
    alias: alias || undefined,
    domain: draft.domain || undefined,
    codeStyle: (!alias && draft.codeStyle) || undefined,
    prefix: (!alias && draft.prefix.trim()) || undefined,
    reuseExisting: draft.reuseExisting,
    redirectType: draft.redirectType,
    fallbackWhenBroken: draft.fallbackWhenBroken,
    forwardQuery: draft.forwardQuery,
    fetchTitle: draft.fetchTitle,
    // Left out, the installation's default lifetime applies.
    expiresAt: draft.expiresAt || (draft.neverExpires ? null : undefined),
  };
}

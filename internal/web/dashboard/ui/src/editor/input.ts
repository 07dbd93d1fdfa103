import type { CreateLinkInput, UpdateLinkInput } from "../api/operations";
import { changedFields, type Draft } from "./draft";
import { fieldList, type FieldName, type fields } from "./fields";

type Inputs = { [Name in FieldName]: ReturnType<(typeof fields)[Name]["toInput"]> };

function inputs(draft: Draft, wanted: (name: FieldName, input: unknown) => boolean): Partial<Inputs> {
  const all = fieldList.map(([name, field]) => [name, field.toInput(draft[name])] as const);
  return Object.fromEntries(all.filter(([name, input]) => wanted(name, input)));
}

/** Holds only what changed, so that the rest of the link, and another's edit of it, stay as they are. */
export function updateInput(before: Draft, after: Draft): UpdateLinkInput {
  const changed = changedFields(before, after);
  return {
    ...inputs(after, (name) => changed.includes(name)),
    ...(after.removePassword && { password: null }),
    ...(after.resetSpentClicks && { resetSpentClicks: true }),
  };
}

export function createInput(draft: Draft): CreateLinkInput {
  const alias = draft.alias.trim();
  return {
    // The fields that a create requires are never null. A new link cannot be disabled.
    ...(inputs(draft, (name, input) => input !== null && name !== "disabled") as Inputs),
    alias: alias || undefined,
    domain: draft.domain || undefined,
    codeStyle: (!alias && draft.codeStyle) || undefined,
    prefix: (!alias && draft.prefix.trim()) || undefined,
    reuseExisting: draft.reuseExisting,
    // Left out, the installation's default lifetime applies.
    expiresAt: draft.expiresAt || (draft.neverExpires ? null : undefined),
  };
}

import type { Scope } from "../api/operations";
import { sentence } from "../kit/format";
import type { Choice } from "./ChoiceField";

export const scopeChoices: Choice<Scope>[] = [
  { value: "READ_LINKS", label: "Read links", hint: "List, look up and export them." },
  { value: "CREATE_LINKS", label: "Create links", hint: "One at a time, or in bulk." },
  { value: "CHANGE_LINKS", label: "Change links", hint: "Edit and delete them." },
  { value: "READ_STATS", label: "Read statistics", hint: "Totals and single clicks." },
  {
    value: "RECORD_CONVERSIONS",
    label: "Record conversions",
    hint: "For your shop’s server. It reads nothing.",
  },
  { value: "MANAGE", label: "Manage the workspace", hint: "Members, keys, domains and webhooks." },
];

export function scopeLabel(scope: Scope): string {
  return scopeChoices.find((choice) => choice.value === scope)?.label ?? sentence(scope);
}

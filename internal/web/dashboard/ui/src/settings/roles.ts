import type { Role } from "../api/operations";
import type { Choice } from "./ChoiceField";

export const roleChoices: Choice<Role>[] = [
  { value: "VIEWER", label: "Viewer", hint: "Sees links and their statistics." },
  { value: "EDITOR", label: "Editor", hint: "Also creates, edits, imports and deletes links." },
  { value: "OWNER", label: "Owner", hint: "Also manages members, API keys, domains and webhooks." },
];

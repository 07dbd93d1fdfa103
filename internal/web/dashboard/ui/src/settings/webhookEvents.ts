import type { WebhookEvent } from "../api/operations";
import type { Choice } from "./ChoiceField";

/** The event as its payload's `type` spells it. */
export function eventType(event: WebhookEvent): string {
  return event.toLowerCase().replace("_", ".");
}

const meanings: [WebhookEvent, string][] = [
  ["LINK_CREATED", "A link is made, but not by an import."],
  ["LINK_UPDATED", "A link is edited."],
  ["LINK_DELETED", "A link is moved to the trash."],
  ["LINK_RECOVERED", "It is taken out of the trash."],
  ["LINK_EXPIRED", "Its time or its clicks run out."],
  ["LINK_BLOCKED", "A link is blocked."],
  ["LINK_UNBLOCKED", "Its last block is lifted."],
  ["LINK_BROKEN", "Its destination is found dead."],
  ["CLICKS_RECORDED", "New clicks, batched each second."],
  ["CONVERSION_RECORDED", "A sign-up, sale or refund is reported."],
];

export const eventChoices = meanings.map(([value, hint]): Choice<WebhookEvent> => ({
  value,
  label: eventType(value),
  hint,
}));

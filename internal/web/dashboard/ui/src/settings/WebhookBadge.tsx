import type { VNode } from "preact";
import type { WebhookRowFragment } from "../api/operations";
import { Badge } from "../kit/Badge";

export function WebhookBadge({ webhook }: { webhook: WebhookRowFragment }): VNode {
  if (!webhook.enabled)
    return webhook.disabledReason === "MANUAL" ? (
      <Badge>Disabled</Badge>
    ) : (
      <Badge tone="danger">Disabled</Badge>
    );
  return webhook.failingSince ? <Badge tone="warn">Failing</Badge> : <Badge tone="ok">Enabled</Badge>;
}

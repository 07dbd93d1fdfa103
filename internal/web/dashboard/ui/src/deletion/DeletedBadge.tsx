import type { VNode } from "preact";
import { serverNow } from "../api/transport";
import { Badge } from "../kit/Badge";
import { formatDate } from "../kit/format";

// The server's time is known only to the second, and as of its last answer.
const clockErrorMs = 5000;

/** Whether a deleted user or workspace can no longer be recovered. */
export function isBeingErased(erasesAt: string): boolean {
  return Date.parse(erasesAt) < serverNow() + clockErrorMs;
}

export function DeletedBadge({ erasesAt }: { erasesAt: string }): VNode {
  if (isBeingErased(erasesAt)) return <Badge tone="danger">Being erased</Badge>;
  return (
    <>
      <Badge tone="warn">Deleted</Badge>
      <span class="muted small">Will be erased on {formatDate(erasesAt)}</span>
    </>
  );
}

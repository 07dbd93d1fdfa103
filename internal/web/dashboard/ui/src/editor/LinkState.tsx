import type { JSX } from "preact";
import type { BlockSource, LinkHeaderQuery, LinkStatus } from "../api/operations";
import { Badge } from "../kit/Badge";
import { Notice } from "../kit/Notice";
import { sentence } from "../kit/format";
import { BrokenNotice } from "./Fallback";

const tones: Partial<Record<LinkStatus, "ok" | "warn" | "danger" | "accent">> = {
  ACTIVE: "ok",
  SCHEDULED: "accent",
  EXPIRED: "warn",
  USED_UP: "warn",
  DOMAIN_REMOVED: "warn",
  BLOCKED: "danger",
};

const sources: Record<BlockSource, string> = {
  LIST: "Block list",
  ADMIN: "Admin",
  SAFE_BROWSING: "Google Safe Browsing",
  WEB_RISK: "Google Web Risk",
};

export function StatusBadge({ status }: { status: LinkStatus }): JSX.Element {
  return <Badge tone={tones[status]}>{sentence(status)}</Badge>;
}

export function LinkNotices({ link }: { link: NonNullable<LinkHeaderQuery["link"]> }): JSX.Element {
  return (
    <>
      {link.status === "BLOCKED" && (
        <Notice tone="danger" title="This link is blocked">
          <ul class="link-frame-blocks wrap-anywhere">
            {link.blocks.map((block) => (
              <li key={block.source + block.reason}>
                {sources[block.source]}: {block.reason}
              </li>
            ))}
          </ul>
          Visitors see a warning. No edit lifts a block, and its destinations cannot be changed.
        </Notice>
      )}
      {link.status === "DOMAIN_REMOVED" && (
        <Notice tone="warn" title="This link's domain was removed">
          The link does not redirect until an owner adds the domain again and verifies it.
        </Notice>
      )}
      {link.broken && <BrokenNotice link={link} />}
    </>
  );
}

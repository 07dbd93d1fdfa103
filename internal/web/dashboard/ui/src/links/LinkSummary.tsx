import type { ComponentChildren, JSX } from "preact";
import type { ListedLinkFragment } from "../api/operations";
import { Badge } from "../kit/Badge";
import { bareUrl, formatCompact, formatCount, plural, shortName } from "../kit/format";
import { href } from "../kit/navigation";
import { LinkMarks } from "./LinkMarks";
import type { NamedLink } from "./LinkNames";
import { statusLabels } from "./listing";
import "./links.css";

export function LinkSummary({
  link,
  children,
}: {
  link: ListedLinkFragment;
  children?: ComponentChildren;
}): JSX.Element {
  const { status } = link;
  return (
    <div class="links-summary">
      <div class="links-line">
        <a class="links-short truncate" href={href(`/links/${link.id}`)}>
          {shortName(link)}
        </a>
        {status !== "ACTIVE" && (
          <Badge tone={status === "BLOCKED" ? "danger" : status === "SCHEDULED" ? "accent" : "warn"}>
            {statusLabels[status]}
          </Badge>
        )}
        {link.broken && <Badge tone="danger">Broken</Badge>}
        <LinkMarks link={link} />
        {children}
      </div>
      <LinkDetail link={link} />
    </div>
  );
}

export function LinkDetail({ link }: { link: NamedLink }): JSX.Element {
  return (
    <div class="links-detail">
      {link.title && (
        <span class="links-title truncate" title={link.title} dir="auto">
          {link.title}
        </span>
      )}
      <span class="truncate muted" title={link.url}>
        {bareUrl(link.url)}
      </span>
    </div>
  );
}

export function ClickCount({ link }: { link: ListedLinkFragment }): JSX.Element | null {
  if (link.clickCount == null) return null;
  const imported = link.importedClicks ?? 0;
  const total = link.clickCount + imported;
  const title =
    plural(total, "click") +
    (imported > 0 ? `, ${formatCount(imported)} of them from an imported total` : "");
  return (
    <a class="links-clicks" href={href(`/links/${link.id}`)} title={title}>
      <strong>{formatCompact(total)}</strong> {total === 1 ? "click" : "clicks"}
    </a>
  );
}

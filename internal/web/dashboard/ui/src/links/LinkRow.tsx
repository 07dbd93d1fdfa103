import { CopyPlus, History, Pencil, Power, PowerOff, QrCode, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { ListedLinkFragment } from "../api/operations";
import { CopyButton } from "../kit/CopyButton";
import { formatAgo, formatDateTime, shortName } from "../kit/format";
import { Menu } from "../kit/Menu";
import { href } from "../kit/navigation";
import { Time } from "../kit/Time";
import { ClickCount, LinkSummary } from "./LinkSummary";
import { SelectLink } from "./SelectionBoxes";
import type { LinkActions } from "./useLinkActions";
import type { Selector } from "./useSelection";

const shownTags = 3;

interface Props {
  link: ListedLinkFragment;
  selected: boolean;
  editable: boolean;
  selector: Selector;
  actions: LinkActions;
}

export function LinkRow({ link, selected, editable, selector, actions }: Props): JSX.Element {
  // Preact skips an element that it has already drawn, so a change costs one row however many are loaded.
  return useMemo(
    () => (
      <li class={selected ? "links-row links-selected" : "links-row"}>
        {editable && <SelectLink link={link} selected={selected} selector={selector} />}
        <LinkSummary link={link}>
          <Tags tags={link.tags} />
          {link.status === "ACTIVE" && link.expiresAt && (
            <span class="muted small" title={formatDateTime(link.expiresAt)}>
              Expires {formatAgo(link.expiresAt)}
            </span>
          )}
        </LinkSummary>
        <div class="links-figures">
          <span class="muted small">
            <Time at={link.createdAt} ago />
          </span>
          <ClickCount link={link} />
        </div>
        <div class="links-buttons">
          <CopyButton text={link.shortUrl} label={`Copy ${shortName(link)}`} />
          <RowMenu link={link} editable={editable} actions={actions} />
        </div>
      </li>
    ),
    [link, selected, editable, selector, actions],
  );
}

function Tags({ tags }: { tags: string[] }): JSX.Element {
  const rest = tags.slice(shownTags);
  return (
    <>
      {tags.slice(0, shownTags).map((tag) => (
        <a key={tag} class="links-tag truncate" href={href("/", { tag })}>
          {tag}
        </a>
      ))}
      {rest.length > 0 && (
        <span class="muted small" title={rest.join(", ")}>
          +{rest.length} more
        </span>
      )}
    </>
  );
}

function RowMenu({ link, editable, actions }: Pick<Props, "link" | "editable" | "actions">): JSX.Element {
  const path = `/links/${link.id}`;
  const views = [
    { label: "QR code", icon: QrCode, href: href(`${path}/qr`) },
    { label: "History", icon: History, href: href(`${path}/history`) },
  ];
  const all = [
    { label: "Edit", icon: Pencil, href: href(`${path}/edit`) },
    { label: "Duplicate", icon: CopyPlus, href: href("/links/new", { from: link.id }) },
    ...views,
    {
      label: link.disabled ? "Enable" : "Disable",
      icon: link.disabled ? Power : PowerOff,
      onSelect: () => actions.setDisabled([link], !link.disabled),
    },
    { label: "Delete", icon: Trash2, danger: true, onSelect: () => actions.remove([link]) },
  ];
  return <Menu label={`Actions for ${shortName(link)}`} items={editable ? all : views} />;
}

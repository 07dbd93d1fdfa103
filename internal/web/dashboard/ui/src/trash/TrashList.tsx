import { RotateCcw, Trash2 } from "lucide-preact";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { TrashRowFragment } from "../api/operations";
import type { Pages } from "../api/usePages";
import { Button } from "../kit/Button";
import { classes } from "../kit/classes";
import { plural, shortName } from "../kit/format";
import { Time } from "../kit/Time";
import { LinkDetail } from "../links/LinkSummary";
import { SelectAll, SelectLink } from "../links/SelectionBoxes";
import { useSelection } from "../links/useSelection";
import { useViewer } from "../session/viewer";
import { confirmErasure, erase, recover } from "./actions";

interface Props {
  links: TrashRowFragment[];
  pages: Pages<TrashRowFragment>;
}

export function TrashList({ links, pages }: Props): JSX.Element {
  const { can, managesAnonymous } = useViewer();
  const editable = can("CHANGE_LINKS");
  const [selection, selector] = useSelection(links);
  const selected = links.filter(({ id }) => selection.has(id));
  const [working, setWorking] = useState(false);
  const busy = working || pages.loading;

  async function run(action: typeof recover, chosen: TrashRowFragment[]): Promise<void> {
    setWorking(true);
    await action(chosen);
    setWorking(false);
  }

  async function eraseSelected(): Promise<void> {
    if (!(await confirmErasure(selected))) return;
    await run(erase, selected);
    pages.reload();
  }

  return (
    <div class="panel">
      <div class={classes("links-head", selected.length > 0 && "links-head-pinned")}>
        {editable && <SelectAll links={links} selected={selected.length} selector={selector} />}
        <span class="links-total" role="status">
          {selected.length > 0
            ? `${plural(selected.length, "link")} selected`
            : plural(links.length, "link") + (pages.hasMore ? " shown" : "")}
        </span>
        {selected.length > 0 && (
          <div class="links-bulk">
            <Button icon={RotateCcw} busy={busy} onClick={() => void run(recover, selected)}>
              Recover
            </Button>
            {(can("MANAGE") || managesAnonymous) && (
              <Button icon={Trash2} busy={busy} onClick={() => void eraseSelected()}>
                Erase
              </Button>
            )}
          </div>
        )}
      </div>
      <ul aria-label="Deleted links">
        {links.map((link) => (
          <li key={link.id} class={classes("links-row", selection.has(link.id) && "links-selected")}>
            {editable && <SelectLink link={link} selected={selection.has(link.id)} selector={selector} />}
            <div class="links-summary">
              <div class="links-short truncate">{shortName(link)}</div>
              <LinkDetail link={link} />
              <div class="muted small wrap-anywhere">
                Deleted <Time at={link.deletedAt} ago /> by {link.actorName ?? "Hopline"}. It will be erased
                on <Time at={link.erasesAt} />.
              </div>
            </div>
            {editable && (
              <div class="links-buttons">
                <Button
                  small
                  aria-label={`Recover ${shortName(link)}`}
                  disabled={busy}
                  onClick={() => void run(recover, [link])}
                >
                  Recover
                </Button>
              </div>
            )}
          </li>
        ))}
      </ul>
    </div>
  );
}

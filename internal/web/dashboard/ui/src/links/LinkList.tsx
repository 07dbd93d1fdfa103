import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { CountLinksDocument, type LinkFilter, type ListedLinkFragment } from "../api/operations";
import type { Pages } from "../api/usePages";
import { useQuery } from "../api/useQuery";
import { Button } from "../kit/Button";
import { cancelConfirmation } from "../kit/confirm";
import { formatCount, plural, shortName } from "../kit/format";
import { Notice } from "../kit/Notice";
import { useViewer } from "../session/viewer";
import type { Refusal } from "./bulk";
import { BulkActions } from "./BulkActions";
import { LinkRow } from "./LinkRow";
import { SelectAll } from "./SelectionBoxes";
import { useLinkActions } from "./useLinkActions";
import { useSelection } from "./useSelection";

interface Props {
  links: ListedLinkFragment[];
  pages: Pages<ListedLinkFragment>;
  filter: LinkFilter;
  /** Rises whenever links are made or changed here, which calls for a new count. */
  edits: number;
}

export function LinkList({ links, pages, filter, edits }: Props): JSX.Element {
  const editable = useViewer().can("CHANGE_LINKS");
  const [selection, selector] = useSelection(links);
  const { actions, busy, refused } = useLinkActions(pages.change, selector);
  const selected = links.filter(({ id }) => selection.has(id));
  const filterKey = JSON.stringify(filter);
  useEffect(() => selector.replace([]), [selector, filterKey]);
  // A confirmation about the selected rows is closed when the rows change.
  const shownKey = links.map(({ id }) => id).join();
  useLayoutEffect(() => cancelConfirmation, [shownKey]);

  return (
    <div class="panel">
      <div class={selected.length + refused.length > 0 ? "links-head links-head-pinned" : "links-head"}>
        {editable && <SelectAll links={links} selected={selected.length} selector={selector} />}
        <span class="links-total" role="status">
          {selected.length > 0 && `${plural(selected.length, "link")} selected`}
          <span hidden={selected.length > 0}>
            {pages.hasMore ? (
              <Total
                key={`${edits} ${filterKey}`}
                filter={filter}
                shown={links.length}
                loading={pages.loading}
              />
            ) : (
              plural(links.length, "link")
            )}
          </span>
        </span>
        {selected.length > 0 && (
          <BulkActions
            links={selected}
            actions={actions}
            busy={busy}
            onBundled={() => selector.replace([])}
          />
        )}
        {refused.length > 0 && (
          <Refusals refused={refused}>
            <Button small onClick={() => actions.dismiss()}>
              Dismiss
            </Button>
          </Refusals>
        )}
      </div>
      <ul aria-label="Links">
        {links.map((link) => (
          <LinkRow
            key={link.id}
            link={link}
            selected={selection.has(link.id)}
            editable={editable}
            selector={selector}
            actions={actions}
          />
        ))}
      </ul>
    </div>
  );
}

/** Counting costs more than loading a page, so it starts only once the rows are shown. */
function Total({
  filter,
  shown,
  loading,
}: {
  filter: LinkFilter;
  shown: number;
  loading: boolean;
}): JSX.Element {
  const [started, setStarted] = useState(false);
  if (!started && !loading) setStarted(true);
  const total = useQuery(CountLinksDocument, started ? { filter } : null).data?.links.totalCount;
  if (total === undefined) return <>{plural(shown, "link")} shown</>;
  return (
    <>
      {formatCount(shown)} of {total === null ? `over ${plural(10_000, "link")}` : plural(total, "link")}
    </>
  );
}

function Refusals({ refused, children }: { refused: Refusal[]; children: ComponentChildren }): JSX.Element {
  return (
    <div class="links-refusals">
      <Notice tone="danger" title={`${plural(refused.length, "link")} could not be changed`}>
        <ul tabIndex={0} aria-label="Links that could not be changed">
          {refused.map(({ link, message }) => (
            <li key={link.id} class="wrap-anywhere">
              <strong>{shortName(link)}</strong>: {message}
            </li>
          ))}
        </ul>
        {children}
      </Notice>
    </div>
  );
}

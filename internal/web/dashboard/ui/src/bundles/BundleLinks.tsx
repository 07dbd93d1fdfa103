import { ArrowDown, ArrowUp, Link2, Plus, X } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import {
  ListBundleLinksDocument,
  RemoveBundleLinksDocument,
  type ListedLinkFragment,
} from "../api/operations";
import { useAction } from "../api/useAction";
import { usePages } from "../api/usePages";
import { Button } from "../kit/Button";
import { Card } from "../kit/Card";
import { Empty } from "../kit/Empty";
import { shortName } from "../kit/format";
import { IconButton } from "../kit/IconButton";
import { Paged } from "../kit/Paged";
import { toast } from "../kit/toast";
import { ClickCount, LinkSummary } from "../links/LinkSummary";
import { useReloadOnRecovery } from "../trash/actions";
import { LinkPicker } from "./LinkPicker";
import { saveOrder } from "./order";
import { ShownChoice } from "./ShownChoice";

interface Props {
  id: string;
  shownLinkIds: string[];
  editable: boolean;
  /** Reads the bundle again, and so `shownLinkIds`. */
  onChanged: () => void;
}

export function BundleLinks({ id, shownLinkIds, editable, onChanged }: Props): JSX.Element {
  const pages = usePages(ListBundleLinksDocument, { id }, (result) => result.bundle?.links);
  useReloadOnRecovery(pages.reload);
  const links = pages.data ?? [];
  const removal = useAction(RemoveBundleLinksDocument);
  const [picking, setPicking] = useState(false);
  const [status, setStatus] = useState("");
  const writes = useRef(Promise.resolve());
  const moves = useRef(0);
  const pressed = useRef<HTMLElement | null>(null);

  // All pages (at most ten) are loaded, because a move or a removal would shift those not yet loaded.
  useEffect(() => {
    if (pages.hasMore && !pages.loading && !pages.error) pages.more();
  });

  // Moving an element in the document takes the focus from it.
  useLayoutEffect(() => {
    pressed.current?.focus();
    pressed.current = null;
  });

  function move(from: number, to: number, button: HTMLElement): void {
    const [link, other] = [links[from], links[to]];
    if (!link || !other || pages.hasMore) return;
    const moved = links.map((each) => (each === link ? other : each === other ? link : each));
    const turn = ++moves.current;
    pressed.current = button;
    pages.change(() => moved);
    setStatus("Saving…");
    // Saves run one at a time, and one is skipped if a later move is already waiting.
    writes.current = writes.current.then(async () => {
      if (turn !== moves.current) return;
      try {
        await saveOrder(
          id,
          moved.map((each) => each.id),
        );
        if (turn === moves.current)
          setStatus(`Saved: ${shortName(link)} is number ${to + 1} of ${moved.length}.`);
      } catch (error) {
        toast(`The order was not saved. ${(error as Error).message}`, "error");
        setStatus("");
        pages.reload();
      }
    });
  }

  function remove(link: ListedLinkFragment): void {
    writes.current = writes.current.then(async () => {
      if (!(await removal.run({ id, linkIds: [link.id] }))) return;
      pages.change((shown) => shown.filter((each) => each.id !== link.id));
      onChanged();
      setStatus(`Removed ${shortName(link)} from the bundle. The link still works.`);
    });
  }

  const row = (link: ListedLinkFragment, index: number): JSX.Element => (
    <li key={link.id} class="links-row">
      <LinkSummary link={link}>
        <ShownChoice
          bundleId={id}
          link={link}
          shown={shownLinkIds.includes(link.id)}
          editable={editable}
          onChanged={onChanged}
        />
      </LinkSummary>
      <div class="links-figures">
        <ClickCount link={link} />
      </div>
      {editable && (
        <div class="links-buttons bundles-buttons">
          <IconButton
            icon={ArrowUp}
            label={`Move ${shortName(link)} up`}
            aria-disabled={index === 0 || pages.hasMore}
            onClick={(event) => move(index, index - 1, event.currentTarget)}
          />
          <IconButton
            icon={ArrowDown}
            label={`Move ${shortName(link)} down`}
            aria-disabled={index === links.length - 1 || pages.hasMore}
            onClick={(event) => move(index, index + 1, event.currentTarget)}
          />
          <IconButton
            icon={X}
            label={`Remove ${shortName(link)} from the bundle`}
            onClick={() => remove(link)}
          />
        </div>
      )}
    </li>
  );
  const add = editable && (
    <Button icon={Plus} onClick={() => setPicking(true)}>
      Add links
    </Button>
  );
  const empty = (
    <Empty icon={Link2} title="No links in this bundle">
      A bundle holds up to 1,000 links, in an order of your choice.
    </Empty>
  );
  return (
    <>
      <Card title="Links" actions={add} flush>
        <Paged pages={pages} empty={empty}>
          {() => (
            <ol class="bundles-links" aria-label="Links in the bundle">
              {links.map(row)}
            </ol>
          )}
        </Paged>
      </Card>
      <p role="status" class="muted small wrap-anywhere">
        {status}
      </p>
      {picking && (
        <LinkPicker
          id={id}
          members={links}
          onAdded={() => pages.reload()}
          onClose={() => setPicking(false)}
        />
      )}
    </>
  );
}

import { useMemo, useState } from "preact/hooks";
import type { ListedLinkFragment } from "../api/operations";
import type { Pages } from "../api/usePages";
import { toast } from "../kit/toast";
import { announceDeletion, confirmDeletion } from "../trash/actions";
import { deleteLinks, editLinks, moveLinks, type Edit, type Outcome, type Refusal } from "./bulk";
import { nameOf } from "./LinkNames";
import type { Selector } from "./useSelection";

export interface LinkActions {
  /** `verb` is the change in the past tense, such as "Tagged". */
  edit(links: ListedLinkFragment[], edit: Edit, verb: string): Promise<Outcome>;
  setDisabled(links: ListedLinkFragment[], disabled: boolean): void;
  move(links: ListedLinkFragment[], to: { id: string; name: string }): Promise<Outcome>;
  remove(links: ListedLinkFragment[]): void;
  dismiss(): void;
}

interface ActionState {
  actions: LinkActions;
  busy: boolean;
  refused: Refusal[];
}

/** Changes links and shows the result in the rows that are loaded, so the reader keeps their place. */
export function useLinkActions(change: Pages<ListedLinkFragment>["change"], selector: Selector): ActionState {
  const [busy, setBusy] = useState(false);
  const [refused, setRefused] = useState<Refusal[]>([]);

  const actions = useMemo<LinkActions>(() => {
    async function apply(
      links: ListedLinkFragment[],
      work: Promise<Outcome>,
      announce: (done: ListedLinkFragment[]) => void,
    ): Promise<Outcome> {
      setBusy(true);
      const outcome = await work;
      const { changed } = outcome;
      setBusy(false);
      setRefused(outcome.refused);
      // Only the links that refused stay selected, so the next action cannot reach rows that are out of sight.
      selector.drop([...changed.keys()]);
      change((shown) =>
        shown.flatMap((link) => (changed.has(link.id) ? (changed.get(link.id) ?? []) : link)),
      );
      if (changed.size > 0) announce(links.filter(({ id }) => changed.has(id)));
      return outcome;
    }

    async function remove(links: ListedLinkFragment[]): Promise<void> {
      if (await confirmDeletion(links)) await apply(links, deleteLinks(links), announceDeletion);
    }

    const edit: LinkActions["edit"] = (links, wanted, verb) =>
      apply(links, editLinks(links, wanted), (done) => toast(`${verb} ${nameOf(done)}`));

    return {
      edit,
      setDisabled: (links, disabled) =>
        void edit(links, { input: { disabled } }, disabled ? "Disabled" : "Enabled"),
      move: (links, to) =>
        apply(links, moveLinks(links, to.id), (done) => toast(`Moved ${nameOf(done)} to ${to.name}`)),
      remove: (links) => void remove(links),
      dismiss: () => setRefused([]),
    };
  }, [change, selector]);
  return { actions, busy, refused };
}

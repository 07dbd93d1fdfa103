import { useMemo, useState } from "preact/hooks";
import type { ListedLinkFragment } from "../api/operations";
import type { Pages } from "../api/usePages";
import { confirm } from "../kit/confirm";
import { plural, shortName } from "../kit/format";
import { toast } from "../kit/toast";
import { deleteLinks, editLinks, type Edit, type Outcome, type Refusal } from "./bulk";

export interface LinkActions {
  /** `verb` is the change in the past tense, such as "Tagged". */
  edit(links: ListedLinkFragment[], edit: Edit, verb: string): Promise<Outcome>;
  setDisabled(links: ListedLinkFragment[], disabled: boolean): void;
  remove(links: ListedLinkFragment[]): void;
  dismiss(): void;
}

interface ActionState {
  actions: LinkActions;
  busy: boolean;
  refused: Refusal[];
}

function nameOf(links: ListedLinkFragment[]): string {
  return links.length === 1 && links[0] ? shortName(links[0]) : plural(links.length, "link");
}

/** Changes links and shows the result in the rows that are loaded, so the reader keeps their place. */
export function useLinkActions(change: Pages<ListedLinkFragment>["change"]): ActionState {
  const [busy, setBusy] = useState(false);
  const [refused, setRefused] = useState<Refusal[]>([]);

  const actions = useMemo<LinkActions>(() => {
    async function apply(
      links: ListedLinkFragment[],
      work: Promise<Outcome>,
      verb: string,
    ): Promise<Outcome> {
      setBusy(true);
      const outcome = await work;
      const { changed } = outcome;
      setBusy(false);
      setRefused(outcome.refused);
      change((shown) =>
        shown.flatMap((link) => (changed.has(link.id) ? (changed.get(link.id) ?? []) : link)),
      );
      if (changed.size > 0) toast(`${verb} ${nameOf(links.filter(({ id }) => changed.has(id)))}`, "ok");
      return outcome;
    }

    async function remove(links: ListedLinkFragment[]): Promise<void> {
      const agreed = await confirm({
        title: `Delete ${nameOf(links)}?`,
        body: "A deleted link stops redirecting and loses its statistics and history. Its address can never be used again.",
        action: "Delete",
        danger: true,
      });
      if (agreed) await apply(links, deleteLinks(links), "Deleted");
    }

    return {
      edit: (links, edit, verb) => apply(links, editLinks(links, edit), verb),
      setDisabled: (links, disabled) =>
        void apply(links, editLinks(links, { input: { disabled } }), disabled ? "Disabled" : "Enabled"),
      remove: (links) => void remove(links),
      dismiss: () => setRefused([]),
    };
  }, [change]);
  return { actions, busy, refused };
}

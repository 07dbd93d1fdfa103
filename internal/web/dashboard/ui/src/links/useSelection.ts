import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { useLatest } from "../kit/useLatest";

export interface Selector {
  /** With `range`, also every link between this one and the one chosen before it. */
  choose(id: string, selected: boolean, range: boolean): void;
  replace(ids: string[]): void;
  drop(ids: string[]): void;
}

/** The selector keeps its identity, so selecting one row does not render the others again. */
export function useSelection(links: { id: string }[]): [ReadonlySet<string>, Selector] {
  const [selection, setSelection] = useState<ReadonlySet<string>>(new Set());
  const shown = useLatest(links);
  const anchor = useRef<string | null>(null);

  const selector = useMemo<Selector>(
    () => ({
      choose(id: string, selected: boolean, range: boolean): void {
        const ids = shown.current.map((link) => link.id);
        const from = range && anchor.current ? ids.indexOf(anchor.current) : -1;
        const to = ids.indexOf(id);
        const chosen = from < 0 ? [id] : ids.slice(Math.min(from, to), Math.max(from, to) + 1);
        anchor.current = id;
        setSelection((before) => {
          const after = new Set(before);
          for (const each of chosen) {
            if (selected) after.add(each);
            else after.delete(each);
          }
          return after;
        });
      },
      replace(ids: string[]): void {
        anchor.current = null;
        setSelection(new Set(ids));
      },
      drop(ids: string[]): void {
        const dropped = new Set(ids);
        setSelection((before) => new Set([...before].filter((id) => !dropped.has(id))));
      },
    }),
    [shown],
  );

  // A link that leaves the list must not come back selected, as after sorting and then "Show more".
  useEffect(() => {
    setSelection((before) => new Set(links.map(({ id }) => id).filter((id) => before.has(id))));
  }, [links]);
  return [selection, selector];
}

import { useCallback, useEffect, useMemo, useState } from "preact/hooks";
import {
  ListLinksDocument,
  type LinkFilter,
  type LinkOrder,
  type ListedLinkFragment,
} from "../api/operations";
import { usePages, type Pages } from "../api/usePages";
import { useReloadOnRecovery } from "../trash/actions";

type Links = Pages<ListedLinkFragment>;

/** The listing, and how many times its rows have been changed in place. */
export function useLinks(filter: LinkFilter, orderBy: LinkOrder): { pages: Links; edits: number } {
  const pages = usePages(ListLinksDocument, { filter, orderBy }, (result) => result.links);
  const { data: loaded, more, reload, change: changeRows } = pages;
  const [edits, setEdits] = useState(0);

  // A link whose clicks change between two pages of MOST_CLICKED can be on both.
  const data = useMemo(
    () => loaded && [...new Map(loaded.map((link) => [link.id, link])).values()],
    [loaded],
  );

  const change = useCallback<Links["change"]>(
    (edit) => {
      changeRows(edit);
      setEdits((count) => count + 1);
    },
    [changeRows],
  );

  useReloadOnRecovery(
    useCallback(() => {
      reload();
      setEdits((count) => count + 1);
    }, [reload]),
  );

  // Deleting every row that is shown need not empty the workspace.
  const drained = data?.length === 0 && pages.hasMore;
  useEffect(() => {
    if (drained) more();
  }, [drained, more]);

  return { pages: { ...pages, data: drained ? undefined : data, change }, edits };
}

import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import { currentVisit } from "../kit/visits";
import { useLatest } from "../kit/useLatest";
import { request, type Operation } from "./client";
import { toApiError, type ApiError } from "./error";
import type { Query } from "./useQuery";

export interface Pages<Node> extends Query<Node[]> {
  hasMore: boolean;
  more: () => void;
  /** Edits the loaded nodes without a new request. */
  change: (edit: (nodes: Node[]) => Node[]) => void;
}

interface Connection<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

interface List<Node> {
  key?: string;
  nodes?: Node[];
  next?: string | null;
  /** How many pages are loaded. A reload fetches as many, so that the reader keeps their place. */
  pageCount: number;
  loading: boolean;
  error?: ApiError;
}

/** Loads a connection a page at a time. The operation takes $after. */
export function usePages<Result, Variables, Node>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Omit<Variables, "after">> | null,
  pick: (result: Result) => Connection<Node> | null | undefined,
): Pages<Node> {
  const key = variables === null ? undefined : JSON.stringify(variables) + operation.toString();
  const [list, setList] = useState<List<Node>>({ pageCount: 0, loading: false });
  const latest = useLatest({ operation, variables, pick, key, list });
  const running = useRef<AbortController | null>(null);

  const load = useCallback(
    async (from: string | null, pages: number): Promise<void> => {
      const { operation, variables, pick, key } = latest.current;
      running.current?.abort();
      if (variables === null) return setList({ pageCount: 0, loading: false });
      const { signal } = (running.current = new AbortController());
      setList((old) => ({ ...old, loading: true, error: undefined }));
      try {
        const nodes: Node[] = [];
        let next = from;
        let pageCount = 0;
        do {
          const page = pick(await request(operation, { ...variables, after: next } as Variables, { signal }));
          nodes.push(...(page?.nodes ?? []));
          next = page?.pageInfo.hasNextPage ? page.pageInfo.endCursor : null;
        } while (++pageCount < pages && next);
        if (signal.aborted) return;
        setList((old) =>
          from
            ? {
                key,
                next,
                loading: false,
                nodes: [...(old.nodes ?? []), ...nodes],
                pageCount: old.pageCount + pageCount,
              }
            : { key, next, loading: false, nodes, pageCount },
        );
      } catch (thrown) {
        if (signal.aborted) return;
        const error = toApiError(thrown);
        setList((old) => ({ ...(old.key === key ? old : { key, pageCount: 0 }), loading: false, error }));
      }
    },
    [latest],
  );

  // Going back to a page loads as much of its list as the reader had.
  useEffect(() => void load(null, currentVisit().pageCounts.get(key ?? "") ?? 1), [key, load]);
  useEffect(() => {
    if (key && list.key === key) currentVisit().pageCounts.set(key, list.pageCount);
  });
  useEffect(() => () => running.current?.abort(), []);

  const reload = useCallback((): void => {
    const { key, list } = latest.current;
    void load(null, list.key === key ? list.pageCount : 1);
  }, [latest, load]);

  const more = useCallback((): void => {
    const { key, list } = latest.current;
    if (list.key === key && list.next && !list.loading) void load(list.next, 1);
  }, [latest, load]);

  const change = useCallback((edit: (nodes: Node[]) => Node[]): void => {
    setList((old) => (old.nodes ? { ...old, nodes: edit(old.nodes) } : old));
  }, []);

  const current = list.key === key;
  return {
    data: list.nodes,
    error: current ? list.error : undefined,
    loading: list.loading || !current,
    hasMore: Boolean(list.next),
    reload,
    more,
    change,
  };
}

import { useEffect } from "preact/hooks";
import type { Query } from "./useQuery";

/** Reloads a query for as long as its own answer says that work is under way. A hidden tab asks nothing. */
export function usePolling(
  { data, error, loading, reload }: Query<unknown>,
  wanted: boolean,
  pauseMs: number,
): void {
  useEffect(() => {
    if (!wanted || loading) return;
    const timer = setTimeout(() => {
      if (document.hidden) document.addEventListener("visibilitychange", reload, { once: true });
      else reload();
    }, pauseMs);
    return () => {
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", reload);
    };
  }, [wanted, pauseMs, data, error, loading, reload]);
}

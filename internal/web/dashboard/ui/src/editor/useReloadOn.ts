import { useEffect, useRef } from "preact/hooks";

/** Reloads a query when a link goes from one known revision to another. */
export function useReloadOn(revision: number | undefined, reload: () => void): void {
  const seen = useRef(revision);
  useEffect(() => {
    if (seen.current !== undefined && seen.current !== revision) reload();
    seen.current = revision;
  }, [revision, reload]);
}

import { useLayoutEffect, useState } from "preact/hooks";

/** What follows # in the address, where a token stays out of every proxy's log. */
export function useFragmentToken(): string {
  const [hash, setHash] = useState(location.hash);
  useLayoutEffect(() => {
    const control = new AbortController();
    // The router follows a click with pushState, which fires no hashchange.
    for (const event of ["hashchange", "click"]) {
      addEventListener(event, () => setHash(location.hash), { signal: control.signal });
    }
    return () => control.abort();
  }, []);
  return hash.slice(1);
}

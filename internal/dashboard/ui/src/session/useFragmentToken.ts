import { useLocation } from "preact-iso/router";
import { useEffect, useState } from "preact/hooks";

/** What follows # in the address, where a token stays out of every proxy's log. */
export function useFragmentToken(): string {
  // A link within the dashboard changes the fragment with no hashchange event.
  useLocation();
  const [, setSeen] = useState(location.hash);
  useEffect(() => {
    const update = (): void => setSeen(location.hash);
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return location.hash.slice(1);
}

/** The scroll position and loaded rows of a page, which are restored when the user goes back to it. */
interface Visit {
  scrollY: number;
  /** How many pages each list had loaded, by the list's query. */
  pageCounts: Map<string, number>;
}

/** The visits by path and query string. The most recent is last. */
const visits = new Map<string, Visit>();
let returningTo: string | undefined;

function currentAddress(): string {
  return location.pathname + location.search;
}

// The browser would restore the scroll too early, before a list has loaded.
history.scrollRestoration = "manual";
addEventListener("popstate", () => returnTo(currentAddress()));

/** Makes the next visit to this address restore the earlier one, as the Back button does. */
export function returnTo(address: string): void {
  returningTo = address;
}

export function currentVisit(): Visit {
  const visit = visits.get(currentAddress()) ?? { scrollY: 0, pageCounts: new Map<string, number>() };
  visits.set(currentAddress(), visit);
  return visit;
}

/** Begins a visit to the current address, and returns whether an earlier visit is to be restored. */
export function beginVisit(): boolean {
  const address = currentAddress();
  const earlier = returningTo === address ? visits.get(address) : undefined;
  returningTo = undefined;
  visits.delete(address);
  if (earlier) visits.set(address, earlier);
  return earlier !== undefined;
}

/** The address under which the same page of the same workspace was last open, with its filters. */
export function lastAddress(address: string): string {
  const pageOf = (text: string): string => {
    const { pathname, searchParams } = new URL(text, location.origin);
    return `${pathname} ${searchParams.get("workspace")}`;
  };
  return [...visits.keys()].findLast((visited) => pageOf(visited) === pageOf(address)) ?? address;
}

/** Scrolls to `top` as the page grows, until it gets there, the user acts or the returned function is called. */
export function restoreScroll(top: number): () => void {
  const control = new AbortController();
  const observer = new ResizeObserver(() => {
    scrollTo(0, top);
    if (Math.abs(scrollY - top) < 1) stop();
  });
  function stop(): void {
    observer.disconnect();
    control.abort();
  }
  observer.observe(document.body);
  for (const event of ["wheel", "pointerdown", "keydown"]) {
    addEventListener(event, stop, { signal: control.signal, passive: true });
  }
  return stop;
}

/** How far the reader had come on a page, so that going back to it can put them there again. */
interface Place {
  scrollY: number;
  /** How many pages each list had loaded, by the list's query. */
  depths: Map<string, number>;
}

/** By path and query, in the order of the latest visits. */
const places = new Map<string, Place>();
let returningTo: string | undefined;

function currentAddress(): string {
  return location.pathname + location.search;
}

// The browser would restore the scroll too early, before a list has loaded.
history.scrollRestoration = "manual";
addEventListener("popstate", () => returnTo(currentAddress()));

/** Says that the coming visit to this address is a return, as one through the Back button is. */
export function returnTo(address: string): void {
  returningTo = address;
}

export function currentPlace(): Place {
  const place = places.get(currentAddress()) ?? { scrollY: 0, depths: new Map<string, number>() };
  places.set(currentAddress(), place);
  return place;
}

/** Begins a visit to the current address, and tells whether it is a return. Any other starts afresh. */
export function arrive(): boolean {
  const address = currentAddress();
  const earlier = returningTo === address ? places.get(address) : undefined;
  returningTo = undefined;
  places.delete(address);
  if (earlier) places.set(address, earlier);
  return earlier !== undefined;
}

/** The address under which the same page of the same workspace was last open, with its filters. */
export function lastAddress(address: string): string {
  const pageOf = (text: string): string => {
    const { pathname, searchParams } = new URL(text, location.origin);
    return `${pathname} ${searchParams.get("workspace")}`;
  };
  return [...places.keys()].findLast((visited) => pageOf(visited) === pageOf(address)) ?? address;
}

/** Scrolls to `top` as the page grows, until it is there, the reader takes over or the result is called. */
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

import { useLayoutEffect } from "preact/hooks";
import { confirm } from "../kit/confirm";

function mayLeave(): Promise<boolean> {
  return confirm({
    title: "Leave without saving?",
    body: "Your changes to this link will be lost.",
    action: "Discard changes",
    danger: true,
  });
}

function leavingAnchor(event: MouseEvent): HTMLAnchorElement | undefined {
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey || !(event.target instanceof Element))
    return;
  const anchor = event.target.closest("a");
  if (!anchor?.href || anchor.target || anchor.download || anchor.pathname === location.pathname) return;
  return anchor;
}

/** Asks before a link, the back button or closing the tab takes the page away. It captures, to come before the router. */
export function useLeaveGuard(active: boolean): void {
  useLayoutEffect(() => {
    if (!active) return;
    const here = new URL(location.href);
    const guard = new AbortController();
    const options = { capture: true, signal: guard.signal };

    async function ask(leave: () => void): Promise<void> {
      if (!(await mayLeave())) return;
      guard.abort();
      leave();
    }

    addEventListener("beforeunload", (event) => event.preventDefault(), options);
    addEventListener(
      "click",
      (event) => {
        const anchor = leavingAnchor(event);
        if (!anchor) return;
        event.preventDefault();
        event.stopImmediatePropagation();
        void ask(() => (anchor.isConnected ? anchor.click() : location.assign(anchor.href)));
      },
      options,
    );
    addEventListener(
      "popstate",
      (event) => {
        if (location.pathname === here.pathname) return;
        // A move through history cannot be cancelled, only undone.
        event.stopImmediatePropagation();
        history.pushState(null, "", here);
        void ask(() => history.back());
      },
      options,
    );
    return () => guard.abort();
  }, [active]);
}

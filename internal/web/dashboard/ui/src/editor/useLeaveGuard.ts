import { useLayoutEffect } from "preact/hooks";
import { confirm } from "../kit/confirm";

interface NavigateEvent extends Event {
  navigationType: string;
  destination: { key: string };
}

/** The Navigation API, which older browsers and TypeScript's library lack. */
const { navigation } = window as { navigation?: EventTarget & { traverseTo: (key: string) => void } };

let unsaved = false;

/** Asks if there are unsaved changes. For a way of leaving that is no link, such as signing out. */
export async function mayLeave(): Promise<boolean> {
  if (!unsaved) return true;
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
    unsaved = true;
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
    // Not popstate: that cannot be cancelled, and the router has acted on it before a later listener runs.
    navigation?.addEventListener(
      "navigate",
      (event) => {
        const { navigationType, destination } = event as NavigateEvent;
        if (navigationType !== "traverse" || !event.cancelable) return;
        event.preventDefault();
        void ask(() => navigation.traverseTo(destination.key));
      },
      options,
    );
    return () => {
      unsaved = false;
      guard.abort();
    };
  }, [active]);
}

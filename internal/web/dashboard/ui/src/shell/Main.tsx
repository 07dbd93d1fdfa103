import type { ComponentChildren, VNode } from "preact";
import { useLocation } from "preact-iso/router";
import { useLayoutEffect, useRef } from "preact/hooks";
import { focusMain } from "../kit/focus";
import { usePath } from "../kit/navigation";
import { beginVisit, currentVisit, restoreScroll } from "../kit/visits";

/** Does for a change of route what a page load would: it starts from the top, or where Back returns to. */
export function Main(props: { class: string; children: ComponentChildren }): VNode {
  const { url } = useLocation();
  const path = usePath();
  const shown = useRef({ url, path, visit: currentVisit() });
  // An effect would be too late to read this, because the next page may be shorter.
  if (shown.current.url !== url) shown.current.visit.scrollY = scrollY;

  useLayoutEffect(() => {
    const returned = beginVisit();
    const visit = currentVisit();
    if (shown.current.path !== path) {
      scrollTo(0, 0);
      if (!document.activeElement?.matches("main [autofocus]")) focusMain();
    }
    shown.current = { url, path, visit };
    return returned ? restoreScroll(visit.scrollY) : undefined;
  }, [url, path]);
  return <main tabIndex={-1} {...props} />;
}

import type { ComponentChildren, VNode } from "preact";
import { useLocation } from "preact-iso/router";
import { useLayoutEffect, useRef } from "preact/hooks";
import { focusMain } from "../kit/focus";
import { usePath } from "../kit/navigation";
import { arrive, currentPlace, restoreScroll } from "../kit/places";

/** Does for a change of route what a page load would: it starts from the top, or where Back returns to. */
export function Main(props: { class: string; children: ComponentChildren }): VNode {
  const { url } = useLocation();
  const path = usePath();
  const shown = useRef({ url, path, place: currentPlace() });
  // An effect would be too late to read this, because the next page may be shorter.
  if (shown.current.url !== url) shown.current.place.scrollY = scrollY;

  useLayoutEffect(() => {
    const returned = arrive();
    const place = currentPlace();
    if (shown.current.path !== path) {
      scrollTo(0, 0);
      if (!document.activeElement?.matches("main [autofocus]")) focusMain();
    }
    shown.current = { url, path, place };
    return returned ? restoreScroll(place.scrollY) : undefined;
  }, [url, path]);
  return <main tabIndex={-1} {...props} />;
}

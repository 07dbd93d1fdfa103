import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { usePath } from "../kit/navigation";

export function focusMain(): void {
  document.querySelector("main")?.focus({ preventScroll: true });
}

/** Does for a change of route what a page load would: it starts the reader again from the top. */
export function Main(props: { class: string; children: ComponentChildren }): VNode {
  const path = usePath();
  const shown = useRef(path);
  useLayoutEffect(() => {
    if (shown.current === path) return;
    shown.current = path;
    scrollTo(0, 0);
    if (!document.activeElement?.matches("main [autofocus]")) focusMain();
  }, [path]);
  return <main tabIndex={-1} {...props} />;
}

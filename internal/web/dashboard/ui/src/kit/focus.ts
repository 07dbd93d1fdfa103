export function focusMain(): void {
  document.querySelector("main")?.focus({ preventScroll: true });
}

/** Does what a browser does only once for each page load. A toast's Undo keeps the focus. */
export function focusFirstField(): void {
  if (document.activeElement?.closest(".toast")) return;
  document.querySelector<HTMLElement>("main [autofocus]")?.focus({ preventScroll: true });
}

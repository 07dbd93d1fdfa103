function fixAttributes(frame: HTMLElement): void {
  for (const input of frame.querySelectorAll(".CodeMirror textarea:not([aria-label])")) {
    const name = input.closest(".graphiql-editor-tool")
      ? "Variables"
      : input.closest(".result-window")
        ? "Result"
        : "Operation";
    input.setAttribute("aria-label", name);
  }
  // A tab may not hold buttons, and each of these holds two, so they become a plain list.
  for (const tab of frame.querySelectorAll(".graphiql-tab[aria-selected]")) {
    tab.setAttribute("aria-current", tab.getAttribute("aria-selected") ?? "false");
    tab.removeAttribute("aria-selected");
    tab.removeAttribute("role");
    tab.parentElement?.removeAttribute("role");
  }
}

/** Names GraphiQL's editors and corrects its tabs for screen readers, for which it has no option. */
export function keepAccessible(frame: HTMLElement): () => void {
  const observer = new MutationObserver(() => fixAttributes(frame));
  observer.observe(frame, { subtree: true, childList: true, attributeFilter: ["aria-selected"] });
  fixAttributes(frame);
  return () => observer.disconnect();
}

function ignore(event: Event): void {
  if (!(event.target instanceof Element) || !event.target.closest("button, a")) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/**
 * Makes a double click, or an Enter that is held down, press one button once. The first press may put
 * another button in the same spot, such as the next row's "Remove" or a dialog's "Delete".
 */
export function ignoreRepeatedClicks(): void {
  addEventListener("click", (event) => event.detail > 1 && ignore(event), { capture: true });
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && ignore(event), {
    capture: true,
  });
}

import type { Locator, Page } from "@playwright/test";

export function button(within: Page | Locator, name: string | RegExp): Locator {
  return within.getByRole("button", { name, exact: true });
}

/** Clicks twice at one spot as a hand does, with time between for the page to answer the first click. */
export async function doubleClick(target: Locator, answered: () => Promise<void>): Promise<void> {
  const { mouse } = target.page();
  await target.click();
  await answered();
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
}

/** Opens a menu, given as its button or that button's name, and picks an item. */
export async function choose(page: Page, menu: Locator | string | RegExp, item: string): Promise<void> {
  await (typeof menu === "string" || menu instanceof RegExp ? button(page, menu) : menu).click();
  await page.getByRole("menu").getByText(item, { exact: true }).click();
}

export function heading(page: Page, name: string | RegExp): Locator {
  return page.getByRole("heading", { level: 1, name, exact: true });
}

export function row(page: Page, text: string): Locator {
  return page.getByRole("row").filter({ hasText: text });
}

import type { Locator, Page } from "@playwright/test";

export function button(within: Page | Locator, name: string | RegExp): Locator {
  return within.getByRole("button", { name, exact: true });
}

/** Opens a menu, given as its button or that button's name, and picks an item. */
export async function choose(page: Page, menu: Locator | string | RegExp, item: string): Promise<void> {
  await (typeof menu === "string" || menu instanceof RegExp ? button(page, menu) : menu).click();
  await page.getByRole("menu").getByText(item, { exact: true }).click();
}

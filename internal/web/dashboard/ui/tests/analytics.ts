import type { Locator, Page } from "@playwright/test";

export function card(page: Page, name: string): Locator {
  return page.getByRole("region", { name, exact: true });
}

export function total(page: Page, name: string): Locator {
  return page.locator(".analytics-total", { has: page.getByText(name, { exact: true }) }).locator("dd");
}

/** Opens a tab of one of the cards, and returns its rows. */
export async function tab(page: Page, name: string): Promise<Locator> {
  await page.locator(".analytics-tabs").getByRole("button", { name, exact: true }).click();
  return card(page, name).getByRole("listitem");
}

import type { Locator, Page } from "@playwright/test";
import { expect, type Account } from "./fixture";

export interface Made {
  id: string;
  shortUrl: string;
}

export async function createLinks(owner: Account, inputs: Record<string, unknown>[]): Promise<Made[]> {
  const data = await owner.graphql<{ createLinks: { results: { link: Made }[] } }>(
    "mutation ($inputs: [CreateLinkInput!]!) { createLinks(inputs: $inputs) { results { link { id shortUrl } } } }",
    { inputs },
  );
  const links = data.createLinks.results.map(({ link }) => link).filter(Boolean);
  expect(links).toHaveLength(inputs.length);
  return links;
}

export function rowsOf(page: Page, list = "Links"): Locator {
  return page.getByRole("list", { name: list, exact: true }).getByRole("listitem");
}

/** Presses a button of the open dialog, and waits for the dialog to close. */
export async function finish(page: Page, action: string): Promise<void> {
  const dialog = page.locator("dialog[open]");
  await dialog.getByRole("button", { name: action, exact: true }).click();
  await expect(dialog).toHaveCount(0);
}

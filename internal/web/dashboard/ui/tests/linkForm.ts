import type { Locator, Page } from "@playwright/test";
import { button } from "./controls";
import { expect, type Account } from "./fixture";

const settingsQuery = `query ($id: ID!) {
  link(id: $id) {
    code codes url title tags externalId metadata disabled redirectType startsAt expiresAt maxClicks
    fallbackUrl fallbackWhenBroken forwardQuery forwardPath hasPassword
    rules { countries devices operatingSystems languages parameters { name value } from until url }
    deepLinks { ios android fallback } variants { id url weight }
    utm { source medium campaign term content } card { title description imageUrl }
  }
}`;

export async function settings(owner: Account, id: string): Promise<Record<string, unknown> | null> {
  return (await owner.graphql<{ link: Record<string, unknown> | null }>(settingsQuery, { id })).link;
}

export function field(within: Page | Locator, label: string): Locator {
  return within.getByLabel(label, { exact: true });
}

export function group(page: Page, name: string): Locator {
  return page.getByRole("group", { name, exact: true });
}

export function summary(page: Page, title: string): Locator {
  return page.locator("summary").filter({ has: page.getByText(title, { exact: true }) });
}

export async function fill(within: Page | Locator, values: Record<string, string>): Promise<void> {
  for (const [label, value] of Object.entries(values)) await field(within, label).fill(value);
}

/** Opens a closed section, and fills its fields. */
export async function fillSection(
  page: Page,
  title: string,
  values: Record<string, string> = {},
): Promise<Locator> {
  await summary(page, title).click();
  await fill(group(page, title), values);
  return group(page, title);
}

export async function addChip(within: Page | Locator, label: string, value: string): Promise<void> {
  await field(within, label).fill(value);
  await field(within, label).press("Enter");
}

/** Saves an edit, and returns the input that the page sent. */
export async function save(page: Page): Promise<unknown> {
  const sent = page.waitForRequest((request) => request.postData()?.includes("EditorUpdateLink") ?? false);
  await button(page, "Save changes").click();
  const body = (await sent).postDataJSON() as { variables: { input: unknown } };
  await expect(page.getByText("Unsaved changes")).toBeHidden();
  return body.variables.input;
}

import type { Locator, Page } from "@playwright/test";
import { expect, test, type Account } from "../tests/fixture";

const sizes = [1000, 100_000];
const batch = 1000;
const runs = 5;
const targetMs = 500;

type Times = Record<string, number>;

async function fill(account: Account, links: number): Promise<void> {
  for (let made = 0; made < links; made += batch) {
    const inputs = Array.from({ length: batch }, (_, i) => ({
      url: `https://example.com/${made + i}`,
      title: i % 400 === 1 ? "Webinar" : "Article",
      tags: i % 10 === 1 ? ["mail"] : [],
    }));
    const { createLinks } = await account.graphql<{ createLinks: { results: { link: unknown }[] } }>(
      "mutation ($inputs: [CreateLinkInput!]!) { createLinks(inputs: $inputs) { results { link { id } } } }",
      { inputs },
    );
    expect(createLinks.results.filter(({ link }) => link)).toHaveLength(batch);
  }
}

/** Clicks a control, or gives it a value, and returns the time until other rows have been painted. */
function untilRedrawn(control: Locator, value?: string): Promise<number> {
  return control.evaluate((element: HTMLInputElement, value) => {
    const rows = (): string => [...document.querySelectorAll(".links-row a")].join();
    const [before, began] = [rows(), performance.now()];
    if (value === undefined) element.click();
    else element.value = value;
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true }));
    return new Promise<number>((resolve) => {
      const look = (): void => {
        if (rows() && rows() !== before) setTimeout(() => resolve(performance.now() - began));
        else requestAnimationFrame(look);
      };
      look();
    });
  }, value);
}

async function walk(page: Page, account: Account): Promise<Times> {
  await account.open("/tags");
  const times: Times = {};
  times["First rows"] = await untilRedrawn(page.getByRole("link", { name: "Links", exact: true }).first());
  times["Show more"] = await untilRedrawn(page.getByRole("button", { name: "Show more" }));
  times["Search"] = await untilRedrawn(page.getByLabel("Search links"), "webinar");
  await untilRedrawn(page.getByLabel("Search links"), "");
  times["Sort"] = await untilRedrawn(page.getByLabel("Sort"), "OLDEST");
  await page.getByRole("button", { name: "Filters" }).click();
  times["Tag filter"] = await untilRedrawn(page.getByLabel("Tag", { exact: true }), "mail");
  return times;
}

test("the list stays quick with 100,000 links", async ({ page, owner, admin }) => {
  await admin.graphql(
    "mutation ($id: ID!) { setUserPlan(userId: $id, plan: UNLIMITED) { userErrors { message } } }",
    { id: admin.userId },
  );
  const workspaces = [admin, owner].map((account, i) => ({ account, links: sizes[i], walks: [] as Times[] }));
  for (const { account, links } of workspaces) await fill(account, links);
  for (let run = 0; run < runs; run++) {
    for (const { account, walks } of workspaces) walks.push(await walk(page, account));
  }

  const medians: Record<string, Times> = {};
  for (const { links, walks } of workspaces) {
    for (const step of Object.keys(walks[0])) {
      const median = walks.map((times) => times[step]).sort((a, b) => a - b)[runs >> 1];
      (medians[step] ??= {})[`ms with ${links} links`] = Math.round(median);
      expect.soft(median, `${step} with ${links} links`).toBeLessThan(targetMs);
    }
  }
  console.table(medians);
});

import type { Page } from "@playwright/test";
import { button, choose } from "./controls";
import { checkPage, expect, test, type Account } from "./fixture";
import { createLinks, rowsOf } from "./linkList";

/** Makes `guest` a viewer of the host's workspace, which is then called Shared. */
async function share(host: Account, guest: Account): Promise<void> {
  await host.graphql('mutation { renameWorkspace(name: "Shared") { userErrors { message } } }');
  await guest.graphql(
    "mutation ($token: String!) { acceptInvitation(token: $token) { userErrors { message } } }",
    { token: await host.invitationToken("VIEWER") },
  );
}

/** The page's address, in the form that Account.open takes. */
function routeOf(page: Page): string {
  return page.url().replace(/^.*?\/app/, "");
}

test("an address opens in its own workspace for a colleague, and Back crosses a switch", async ({
  page,
  owner,
  stranger,
}) => {
  const link = await owner.createLink({ url: "https://example.com/shared" });
  await share(owner, stranger);
  await owner.open("/");
  await expect(rowsOf(page)).toHaveCount(1);
  const list = routeOf(page);
  const copied = await rowsOf(page).getByRole("link", { name: link.code }).getAttribute("href");

  await stranger.open(list);
  await expect(rowsOf(page)).toHaveText([/shared/]);
  await button(page, "Workspace: Shared").click();
  await page.getByRole("menuitemradio", { checked: false }).click();
  await expect(page.getByText("No links yet")).toBeVisible();
  await page.goBack();
  await expect(rowsOf(page)).toHaveText([/shared/]);
  await page.goForward();
  await expect(page.getByText("No links yet")).toBeVisible();

  await page.goto(copied ?? "");
  await expect(page.getByRole("heading", { level: 1 })).toContainText(link.code);
});

test("someone outside an address's workspace is told so, and sees no figures of their own", async ({
  page,
  owner,
  stranger,
}) => {
  await owner.open("/analytics");
  await expect(page.getByRole("region", { name: "Overview" })).toBeVisible();
  await stranger.open(routeOf(page));
  await expect(page.getByText("This page is in a workspace that you do not belong to")).toBeVisible();
  await expect(page.getByRole("region", { name: "Overview" })).toHaveCount(0);
  await checkPage(page, "other-workspace");
  await page.getByRole("link", { name: "Go to your links" }).click();
  await expect(page.getByText("No links yet")).toBeVisible();
});

test("Back returns to the same rows and place in a list, and the sidebar starts afresh", async ({
  page,
  owner,
}) => {
  await createLinks(
    owner,
    Array.from({ length: 110 }, (_, index) => ({ url: `https://example.com/${index}`, tags: ["many"] })),
  );
  await owner.open("/?tag=many");
  const rows = rowsOf(page);
  await button(page, "Show more").click();
  await expect(rows).toHaveCount(100);

  const backLink = page.getByRole("main").getByRole("link", { name: "Links", exact: true });
  for (const [index, back] of [[80, () => page.goBack()] as const, [60, () => backLink.click()] as const]) {
    await rows.nth(index).evaluate((row) => row.scrollIntoView({ block: "center" }));
    const place = await rows.nth(index).boundingBox();
    await choose(page, rows.nth(index).getByRole("button", { name: /^Actions/ }), "History");
    await expect(page.getByText("Version 1")).toBeVisible();
    await back();
    await expect(rows).toHaveCount(100);
    await expect(page).toHaveURL(/tag=many/);
    await expect.poll(() => rows.nth(index).boundingBox()).toEqual(place);
  }

  await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: "Links" }).click();
  await expect(rows).toHaveCount(50);
});

import type { Page } from "@playwright/test";
import { checkPage, expect, test } from "./fixture";

async function run(page: Page, name: string, operation: string): Promise<void> {
  await page.getByRole("region", { name: "Query Editor" }).locator(".CodeMirror").click();
  await page.keyboard.press("ControlOrMeta+A");
  await page.keyboard.insertText(operation);
  // GraphiQL reads the operation's name a moment after the last key.
  await expect(page.locator(".graphiql-tab-active")).toContainText(name);
  await page.keyboard.press("ControlOrMeta+Enter");
}

test("the explorer loads only when it is opened, and runs a query as the user", async ({ page, owner }) => {
  const link = await owner.createLink({ url: "https://example.com/explored" });
  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(request.url()));
  const explorerFiles = (): string[] =>
    fetched.filter((url) => /ExplorerPage|graphiql|codemirror/i.test(url));
  const result = page.getByRole("region", { name: "Result Window" });

  await owner.open("/");
  await expect(page.getByText(link.code).first()).toBeVisible();
  expect(explorerFiles()).toEqual([]);

  await page.getByRole("link", { name: /explorer/i }).click();
  await expect(page.getByRole("region", { name: "Query Editor" })).toContainText("NewestLinks");
  expect(explorerFiles()).not.toEqual([]);
  const sent = page.waitForRequest((request) => request.postData()?.includes("NewestLinks") ?? false);
  await page.getByRole("button", { name: /Execute query/ }).click();
  await expect(result).toContainText(link.shortUrl);
  await checkPage(page, "explorer");

  const headers = (await sent).headers();
  expect(headers["hopline-workspace"]).toBe(owner.workspaceId);
  const stored = await page.evaluate(() => JSON.stringify([{ ...localStorage }, { ...sessionStorage }]));
  expect(stored).not.toContain(headers.authorization?.replace("Bearer ", ""));
  expect(stored).not.toContain("NewestLinks");

  await page.getByRole("button", { name: "Show Documentation Explorer" }).click();
  await page.getByRole("link", { name: "Mutation", exact: true }).click();
  await expect(page.getByText("Makes a short link, which redirects at once.")).toBeVisible();

  // A dialog brings styles of its own, which the CSP must not refuse.
  await page.getByRole("button", { name: "Open short keys dialog" }).click();
  await expect(page.getByRole("dialog")).toContainText("Prettify");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toHaveCount(0);
});

test("the explorer follows a subscription, and keeps a draft while another page is open", async ({
  page,
  owner,
}) => {
  const link = await owner.createLink({ url: "https://example.com/live" });
  const editor = page.getByRole("region", { name: "Query Editor" });
  await owner.open("/explorer");
  await run(page, "Live", "subscription Live { clicks { node { code } } }");
  // A click made before the socket is open is not in the feed.
  await expect(async () => {
    await owner.visit(link.shortUrl);
    await expect(page.getByRole("region", { name: "Result Window" })).toContainText(link.code, {
      timeout: 3000,
    });
  }).toPass({ timeout: 30_000 });

  await page.getByRole("link", { name: "Links", exact: true }).click();
  await expect(editor).toHaveCount(0);
  await page.getByRole("link", { name: /explorer/i }).click();
  await expect(editor).toContainText("subscription Live");
  await run(page, "Me", "query Me { viewer { user { email } } }");
  await expect(page.getByRole("region", { name: "Result Window" })).toContainText(owner.email);
});

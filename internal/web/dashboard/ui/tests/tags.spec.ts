import { choose } from "./controls";
import { checkPage, expect, test } from "./fixture";
import { createLinks, finish, rowsOf } from "./linkList";

test("tags are counted, lead to their links, and can be merged and removed", async ({ page, owner }) => {
  await owner.open("/tags");
  await expect(page.getByText("No tags yet")).toBeVisible();
  await checkPage(page, "tags-empty");
  await createLinks(owner, [
    { url: "https://example.com/a", tags: ["mail", "print & post"] },
    { url: "https://example.com/b", tags: ["mail"] },
    { url: "https://example.com/c", tags: ["news"] },
  ]);
  await page.reload();
  const rows = page.locator("tbody tr");
  await expect(rows).toHaveText([/^mail2/, /^news1/, /^print & post1/]);
  await expect(page.getByRole("link", { name: "Analytics for mail" })).toHaveAttribute(
    "href",
    /\/analytics\?tag=mail&workspace=\w+$/,
  );
  await checkPage(page, "tags");

  await page.getByRole("link", { name: "print & post", exact: true }).click();
  await expect(rowsOf(page)).toHaveText([/example\.com\/a/]);
  await page.goBack();

  await choose(page, "Actions for mail", "Rename");
  const name = page.getByLabel("New name");
  await name.fill("x".repeat(65));
  await name.press("Enter");
  await expect(name).toHaveAccessibleDescription(/64/);
  await name.fill("news");
  await finish(page, "Rename");
  await expect(rows).toHaveText([/^news3/, /^print & post1/]);

  await choose(page, "Actions for news", "Remove");
  await finish(page, "Remove");
  await expect(rows).toHaveText([/^print & post1/]);
  await page.getByLabel("Search tags").fill("news");
  await expect(page.getByText("No tags match")).toBeVisible();
});

test("a large rename shows its progress until it is done", async ({ page, owner }) => {
  await createLinks(
    owner,
    Array.from({ length: 500 }, (_, index) => ({ url: `https://example.com/${index}`, tags: ["old"] })),
  );
  // The worker may finish before the first poll, so polls get a halfway state until that has been seen.
  const halfway = {
    runningTagChange: { tag: "old", to: "new", changed: 200, done: false },
    tags: { nodes: [{ name: "old", linkCount: 300, exact: true }] },
  };
  let held = true;
  await page.route("**/graphql", (route) =>
    held && route.request().postData()?.includes("FollowTagChange")
      ? route.fulfill({ json: { data: halfway } })
      : route.fallback(),
  );
  await owner.open("/tags");
  await choose(page, "Actions for old", "Rename");
  await page.getByLabel("New name").fill("new");
  await finish(page, "Rename");
  await expect(page.getByText("200 links changed so far")).toBeVisible();
  await expect(page.getByRole("progressbar")).toBeVisible();
  await checkPage(page, "tags-running");

  held = false;
  await expect(page.locator("tbody tr")).toHaveText([/^new500/], { timeout: 30_000 });
  await expect(page.getByRole("progressbar")).toHaveCount(0);
});

import { button, choose } from "./controls";
import { checkPage, expect, test } from "./fixture";
import { createLinks, finish, rowsOf } from "./linkList";

const samples = ["Alpha", "Beta", "Gamma"].map((title) => ({ url: `https://example.com/${title}`, title }));

test("Undo brings deleted links back after a bulk action, a row's menu and the editor", async ({
  page,
  owner,
}) => {
  await createLinks(owner, samples);
  await owner.open("/");
  const rows = rowsOf(page);
  await page.getByLabel("Select all shown").check();
  await button(page, "Delete").click();
  await finish(page, "Delete");
  await expect(rows).toHaveCount(0);
  await expect(button(page, "Undo")).toBeFocused();
  await checkPage(page, "undo");
  await page.keyboard.press("Enter");
  await expect(rows).toHaveCount(3);

  await choose(page, rows.last().getByRole("button", { name: /^Actions/ }), "Delete");
  await finish(page, "Delete");
  await expect(rows).toHaveCount(2);
  await button(page, "Undo").click();
  await expect(rows).toHaveCount(3);

  await choose(page, rows.first().getByRole("button", { name: /^Actions/ }), "Edit");
  // A fresh load has not yet fetched the list's script, whose URL field asks for the focus.
  await page.reload();
  await button(page, "Delete link").click();
  await finish(page, "Delete");
  await expect(rows).toHaveCount(2);
  await expect(button(page, "Undo")).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(rows).toHaveCount(3);

  await choose(page, rows.first().getByRole("button", { name: /^Actions/ }), "History");
  const events = ["Recovered", "Deleted", "Recovered", "Deleted", "Created"];
  await expect(rowsOf(page, "Versions")).toContainText(events.map((event) => `${event} by ${owner.email}`));
});

test("in the trash a viewer reads, an editor recovers and an owner erases", async ({ page, owner }) => {
  const links = await createLinks(owner, samples);
  await owner.graphql("mutation ($ids: [ID!]!) { deleteLinks(ids: $ids) { userErrors { message } } }", {
    ids: links.map(({ id }) => id),
  });
  const rows = rowsOf(page, "Deleted links");
  await (await owner.invite("VIEWER")).open("/trash");
  await expect(rows).toHaveCount(3);
  await expect(rows.first()).toContainText(`by ${owner.email}. It will be erased on`);
  await expect(page.getByRole("main").locator("button, input")).toHaveCount(0);

  await (await owner.invite("EDITOR")).open("/trash");
  await rows
    .filter({ hasText: "Alpha" })
    .getByRole("button", { name: /^Recover/ })
    .click();
  await expect(rows).toHaveCount(2);
  await expect
    .poll(() => owner.visit(links[0]?.shortUrl ?? "").catch(String))
    .toBe("https://example.com/Alpha");
  await page.getByLabel("Select all shown").check();
  await expect(button(page, "Recover")).toBeVisible();
  await expect(button(page, "Erase")).toHaveCount(0);

  await owner.open("/trash");
  await page.getByLabel("Select all shown").check();
  await checkPage(page, "trash");
  await button(page, "Erase").click();
  const named = page.getByRole("dialog").getByRole("listitem");
  await expect(named).toHaveCount(2);
  for (const title of ["Beta", "Gamma"]) await expect(named.filter({ hasText: title })).toBeVisible();
  await finish(page, "Erase");
  await expect(page.getByText("The trash is empty")).toBeVisible();
  expect(await owner.graphql("{ links { totalCount } }")).toEqual({ links: { totalCount: 1 } });

  await expect
    .poll(async () =>
      JSON.stringify(await owner.graphql("{ auditLog { nodes { action } } }")).match(/link\.erased/g),
    )
    .toHaveLength(2);
  await owner.open("/settings/audit");
  const erasure = page.getByRole("row").filter({ hasText: `Short URL: ${links[1]?.shortUrl}` });
  await expect(erasure).toContainText("Link erased");
  await expect(erasure).toContainText(`Created by: ${owner.email} · Deleted by: ${owner.email}`);
  await expect(erasure).not.toContainText(`${links[1]?.id}`);
  await checkPage(page, "audit-erased");
});

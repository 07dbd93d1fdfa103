import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { merge } from "../src/editor/merge";
import { button } from "./controls";
import { checkPage, expect, test } from "./fixture";
import { addChip, field, fillSection, group, save, settings } from "./linkForm";

const rule = (country: string): object => ({ countries: [country], url: `https://example.com/${country}` });

test("saving an editor that was opened earlier shows what changed, and keeps both edits", async ({
  page,
  owner,
}) => {
  const link = await owner.createLink({
    url: "https://example.com/",
    tags: ["old", "stale"],
    rules: [rule("DE")],
  });
  await owner.open(`/links/${link.id}/edit`);
  await field(page, "Title").fill("Mine");
  await button(page, "Remove stale").click();
  await addChip(page, "Tags", "mine");
  await fillSection(page, "UTM parameters", { Source: "mine" });
  await button(await fillSection(page, "Routing rules"), "Add a rule").click();
  await addChip(group(page, "Rule 2"), "Countries", "IT");
  await field(group(page, "Rule 2"), "Send them to").fill("https://example.com/IT");
  await owner.updateLink(link.id, {
    title: "Theirs",
    tags: ["old", "stale", "theirs"],
    rules: [rule("FR"), rule("DE")],
    utm: { medium: "theirs" },
  });

  await button(page, "Save changes").click();
  const notice = page.getByRole("alert").filter({ hasText: "changed while you were editing" });
  await expect(notice.locator("ins")).toContainText([
    "Theirs",
    "old, stale, theirs",
    "France",
    "medium: theirs",
  ]);
  await expect(notice).toContainText("You also changed Title,");
  await expect(notice).toBeInViewport();
  await expect(field(page, "Title")).toHaveValue("Mine");
  expect(await settings(owner, link.id)).toMatchObject({ title: "Theirs" });
  await checkPage(page, "edit-conflict");

  await save(page);
  await expect(notice).toHaveCount(0);
  expect(await settings(owner, link.id)).toMatchObject({
    title: "Mine",
    tags: expect.arrayContaining(["old", "theirs", "mine"]),
    rules: [rule("FR"), rule("DE"), rule("IT")],
    utm: { source: "mine", medium: "theirs" },
  });
  await expect(button(page, "Remove stale")).toHaveCount(0);
});

test("the last click of a cap does not get in the way of saving", async ({ page, owner }) => {
  const link = await owner.createLink({ url: "https://example.com/", maxClicks: 1 });
  const revision = async (): Promise<number> =>
    (await owner.graphql("query ($id: ID!) { link(id: $id) { revision } }", { id: link.id })).link.revision;
  await owner.open(`/links/${link.id}/edit`);
  await field(page, "Title").fill("Mine");
  const opened = await revision();
  await owner.visit(link.shortUrl);
  await expect.poll(revision).toBeGreaterThan(opened);

  await save(page);
  await expect(page.getByRole("alert")).toHaveCount(0);
  expect(await settings(owner, link.id)).toMatchObject({ title: "Mine" });
});

test("a title that is fetched during an edit joins the draft with no warning", async ({ page, owner }) => {
  await using site = createServer((_, response) =>
    response
      .writeHead(200, { "Content-Type": "text/html", Connection: "close" })
      .end("<title>Fetched</title>"),
  );
  await once(site.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(site.address() as AddressInfo).port}/`;
  const link = await owner.createLink({ url });
  await owner.open(`/links/${link.id}/edit`);
  await field(page, "Fetch the title from the page").check();
  // The page learns of the title only once the next edit has begun.
  let release = (): void => {};
  const editing = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/graphql", async (route) => {
    if (route.request().postData()?.includes("query EditorLink(")) await editing;
    await route.fallback();
  });
  await save(page);
  await addChip(page, "Tags", "mine");
  release();

  await expect(field(page, "Title")).toHaveValue("Fetched");
  await expect(page.getByRole("alert")).toHaveCount(0);
  expect(await save(page)).toEqual({ tags: ["mine"] });
});

test("two edits of a list keep each side's additions, removals and order", () => {
  for (const [base, mine, theirs, merged] of [
    ["abc", "abcx", "abcy", "abcyx"],
    ["abc", "ac", "abcy", "acy"],
    ["abc", "xbc", "ab", "xb"],
    ["abc", "cab", "aybc", "cayb"],
    ["abc", "abcx", "cba", "cbax"],
    ["abc", "", "abcy", "y"],
    ["ab", "abx", "abx", "abx"],
    ["ab", "ax", "aby", "axy"],
    ["ab", "xz", "aby", "xzy"],
    ["ab", "abx", "ay", "ayx"],
  ] as const) {
    expect(merge([...base], [...mine], [...theirs]).join(""), `${mine} and ${theirs}`).toBe(merged);
  }
});

import { readFile } from "node:fs/promises";
import { button, heading, row } from "./controls";
import { checkPage, expect, test } from "./fixture";
import { serverUrl } from "./fixture/installation";
import { field } from "./linkForm";

test.use({ otherServers: ["https://news.example"] });

test("the bookmarklet opens the editor with the page that it was clicked on", async ({ page, owner }) => {
  await owner.open("/settings/tools");
  await expect(page.getByText(`${serverUrl()}/-/mcp`)).toBeVisible();
  await checkPage(page, "tools");
  const link = page.getByRole("link", { name: "Shorten with Hopline" });
  await link.click();
  await expect(page.getByText("Drag it to your bookmarks bar")).toBeVisible();
  const bookmark = (await link.getAttribute("href")) ?? "";

  const article = "https://news.example/a%20b?q=1&r=%2F#part";
  await page.route("https://news.example/**", (route) =>
    route.fulfill({ contentType: "text/html", body: "<title>Q&amp;A: 100% #1</title><a>Bookmark</a>" }),
  );
  await page.goto(article);
  await page.getByText("Bookmark").evaluate((element, href) => element.setAttribute("href", href), bookmark);
  const opening = page.context().waitForEvent("page");
  await page.getByText("Bookmark").click();
  const editor = await opening;

  await expect(field(editor, "Title")).toHaveValue("Q&A: 100% #1");
  await button(editor, "Create link").click();
  await expect(button(editor, "Save changes")).toBeVisible();
  expect(await owner.graphql("{ links { nodes { url } } }")).toEqual({
    links: { nodes: [{ url: article }] },
  });
});

test("the ShareX file's request makes a link, and its key can do nothing else", async ({
  page,
  owner,
  request,
}) => {
  await owner.open("/settings/tools");
  const saving = page.waitForEvent("download");
  await button(page, "Download the ShareX file").click();
  const file = await saving;
  expect(file.suggestedFilename()).toBe("hopline.sxcu");
  const { RequestURL, Headers, Data, URL } = JSON.parse(await readFile(await file.path(), "utf8")) as {
    RequestURL: string;
    Headers: Record<string, string>;
    Data: string;
    URL: string;
  };

  const made = await request.post(RequestURL, {
    headers: { ...Headers, "Content-Type": "application/json" },
    data: Data.replace("{input}", "https://example.com/shot.png"),
  });
  const answer = (await made.json()) as Record<string, string>;
  const shortUrl = URL.replace(/\{json:(\w+)\}/, (_, name: string) => answer[name] ?? "");
  expect(await owner.visit(shortUrl)).toBe("https://example.com/shot.png");
  expect((await request.get(RequestURL, { headers: Headers })).status()).toBe(403);
});

test("an unknown code becomes a link, and leaves the list", async ({ page, owner, admin, request }) => {
  const host = `old-${Date.now()}.example.com`;
  await owner.open("/unknown-codes");
  await expect(page.getByText("This workspace has no verified domain")).toBeVisible();
  const { addDomain } = await owner.graphql<{ addDomain: { domain: { id: string } } }>(
    "mutation ($host: String!) { addDomain(host: $host) { domain { id } } }",
    { host },
  );
  await admin.graphql(
    "mutation ($id: ID!) { markDomainVerified(id: $id) { userErrors { message } } }",
    addDomain.domain,
  );
  const visit = async (code: string) =>
    (await request.get(`${serverUrl()}/${code}`, { headers: { Host: host }, maxRedirects: 0 })).status();
  for (const code of ["flyer", "menu", "menu"]) expect(await visit(code)).toBe(404);

  await owner.open("/unknown-codes");
  await expect(page.getByRole("row")).toHaveText([/Code/, /^menu2/, /^flyer1/]);
  await checkPage(page, "unknown-codes");
  await row(page, "menu").getByRole("link", { name: "Create this link" }).click();
  await expect(heading(page, "New link")).toBeVisible();
  await field(page, "Destination").fill("https://example.com/menu");
  await button(page, "Create link").click();
  await expect(button(page, "Save changes")).toBeVisible();

  await expect.poll(() => visit("menu")).toBe(302);
  await owner.open("/unknown-codes");
  await expect(page.getByRole("row")).toHaveText([/Code/, /^flyer1/]);
});

import { choose } from "./controls";
import { checkPage, expect, test } from "./fixture";
import { createLinks, finish, rowsOf } from "./linkList";

const samples = [
  { url: "https://example.com/spring", title: "Spring sale", tags: ["mail"], externalId: "order-17" },
  { url: "https://example.org/summer", title: "Summer sale", tags: ["mail", "social", "print", "radio"] },
  {
    url: `https://example.net/docs/${"long-".repeat(40)}path`,
    title: "Handbook",
    startsAt: "2099-01-01T00:00:00Z",
  },
];

test("a pasted URL is shortened and copied, and a bad one is kept with its error", async ({
  page,
  owner,
}) => {
  await owner.open("/");
  const field = page.getByLabel("URL to shorten");
  await expect(field).toBeFocused();
  await expect(page.getByText("No links yet")).toBeVisible();
  await expect(page.getByRole("link", { name: "Import links" })).toHaveAttribute(
    "href",
    /\/import\?workspace=\w+$/,
  );
  await checkPage(page, "links-empty");

  await field.fill("ftp://example.com/file");
  await field.press("Enter");
  await expect(field).toHaveAttribute("aria-invalid", "true");
  await expect(field).toHaveAccessibleDescription(/http/);
  await expect(field).toHaveValue("ftp://example.com/file");
  await expect(page.getByRole("link", { name: "More options" })).toHaveAttribute(
    "href",
    /\/links\/new\?url=ftp/,
  );

  for (const name of ["first", "second"]) {
    await field.fill(`https://example.com/${name}`);
    await field.press("Enter");
    await expect(rowsOf(page).first()).toContainText(`example.com/${name}`);
    await expect(page.getByText(/^Copied /)).toBeVisible();
  }
  await expect(field).toHaveValue("");
  await expect(rowsOf(page)).toHaveCount(2);
  const shortUrl = await page.evaluate(() => navigator.clipboard.readText());
  expect(await owner.graphql("{ links(first: 1) { nodes { shortUrl url } } }")).toEqual({
    links: { nodes: [{ shortUrl, url: "https://example.com/second" }] },
  });
});

test("a retry after a lost answer makes no second link, and a refused copy is not claimed", async ({
  page,
  owner,
}) => {
  await page.addInitScript(() => {
    Object.defineProperty(navigator, "clipboard", {
      value: { writeText: () => Promise.reject(new Error("denied")) },
    });
    document.execCommand = () => false;
  });
  await owner.open("/");
  await expect(page.getByText("No links yet")).toBeVisible();
  let lost = false;
  await page.route("**/graphql", async (route) => {
    if (lost || !route.request().postData()?.includes("QuickShorten")) return route.fallback();
    lost = true;
    await route.fetch();
    await route.fulfill({
      json: { errors: [{ message: "The answer was lost.", extensions: { code: "UNAVAILABLE" } }] },
    });
  });

  const field = page.getByLabel("URL to shorten");
  await field.fill("https://example.com/once");
  await field.press("Enter");
  await expect(page.getByText("The answer was lost.")).toBeVisible();
  await field.press("Enter");
  await expect(page.getByRole("button", { name: "Copy the new link" })).toBeVisible();
  await expect(page.getByText(/^Copied /)).toHaveCount(0);
  expect(await owner.graphql("{ links { totalCount } }")).toEqual({ links: { totalCount: 1 } });
});

test("the question before deleting closes when other rows replace those it is about", async ({
  page,
  owner,
}) => {
  for (const sample of samples) await createLinks(owner, [sample]);
  await owner.open("/");
  await expect(rowsOf(page)).toHaveCount(3);
  await page.getByLabel("Search links").fill("sale");
  await expect(rowsOf(page)).toHaveCount(2);
  await page.getByLabel("Select all shown").check();
  await page.getByRole("button", { name: "Delete" }).click();
  await expect(page.getByRole("dialog")).toBeVisible();

  await page.goBack();
  await expect(rowsOf(page)).toHaveCount(3);
  await expect(page.getByRole("dialog")).toBeHidden();
});

test("the search, filters and order survive a reload", async ({ page, owner }) => {
  for (const sample of samples) await createLinks(owner, [sample]);
  await owner.open("/");
  const rows = rowsOf(page);
  await expect(rows).toContainText(["Handbook", "Summer", "Spring"]);

  await page.keyboard.press("/");
  await expect(page.getByLabel("Search links")).toBeFocused();
  await page.keyboard.type("sale");
  await expect(rows).toHaveCount(2);
  await page.getByLabel("Sort").selectOption("Oldest first");
  await page.getByRole("button", { name: "Filters" }).click();
  await page.getByLabel("Status", { exact: true }).selectOption("Active");
  await page.getByLabel("Tag", { exact: true }).fill("mail");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/tag=mail/);
  await checkPage(page, "links-filtered");

  await page.reload();
  await expect(rows).toHaveText([/Spring/, /Summer/]);
  await expect(page.getByLabel("Search links")).toHaveValue("sale");
  await expect(page.getByRole("button", { name: /^Remove filter/ })).toHaveText([
    "Tag: mail",
    "Status: Active",
  ]);

  await page.getByRole("button", { name: "Filters" }).click();
  await page.getByLabel("External ID", { exact: true }).fill("order-17");
  await page.keyboard.press("Enter");
  await expect(rows).toHaveText([/Spring/]);
  await page.getByLabel("Clicks", { exact: true }).selectOption("Clicked");
  await expect(page.getByText("No links match")).toBeVisible();
  await page.getByRole("button", { name: "Clear search and filters" }).click();
  await expect(rows).toHaveText([/Spring/, /Summer/, /Handbook/]);
  await expect(page.getByLabel("Search links")).toHaveValue("");
});

test("bulk actions change the selected links and name those that refuse", async ({ page, owner }) => {
  const [, , gone] = await createLinks(owner, samples);
  await owner.open("/");
  const rows = rowsOf(page);
  const more = page.getByRole("button", { name: "More", exact: true });
  const dialog = page.getByRole("dialog");
  const all = page.getByLabel("Select all shown");
  await rows.first().getByRole("checkbox").check();
  await rows
    .last()
    .getByRole("checkbox")
    .click({ modifiers: ["Shift"] });
  await expect(page.getByText("3 links selected")).toBeVisible();

  await choose(page, more, "Remove tags");
  await dialog.getByLabel("mail").check();
  await finish(page, "Remove tags");
  await expect(rows.getByRole("link", { name: "mail", exact: true })).toHaveCount(0);

  await all.check();
  await choose(page, more, "Set expiry");
  await dialog.getByLabel("Expires at").fill("2001-01-01T12:00");
  await dialog.getByRole("button", { name: "Set expiry" }).click();
  await expect(dialog.getByLabel("Expires at")).toHaveAttribute("aria-invalid", "true");
  await dialog.getByLabel("Expires at").fill("2100-01-01T12:00");
  await finish(page, "Set expiry");
  await expect(rows.filter({ hasText: "Expires in" })).toHaveCount(2);

  await all.check();
  await choose(page, more, "Disable");
  await expect(rows.filter({ hasText: "Disabled" })).toHaveCount(3);
  await choose(page, rows.filter({ hasText: "Spring" }).getByRole("button", { name: /^Actions/ }), "Enable");
  await expect(rows.filter({ hasText: "Disabled" })).toHaveCount(2);

  await owner.graphql("mutation ($id: ID!) { deleteLink(id: $id) { deletedId } }", { id: gone?.id });
  await all.check();
  await page.getByRole("button", { name: "Add tags" }).click();
  await dialog.getByLabel("Tags", { exact: true }).fill("ended");
  await finish(page, "Add tags");
  await expect(rows.getByRole("link", { name: "ended" })).toHaveCount(1);
  await expect(rowsOf(page, "Links that could not be changed")).toContainText([
    gone?.shortUrl.split("//")[1] ?? "?",
  ]);
  expect(await owner.graphql('{ links(filter: {tag: "ended"}) { totalCount } }')).toEqual({
    links: { totalCount: 2 },
  });
  await checkPage(page, "links-bulk");

  await expect(rows.filter({ has: page.getByRole("checkbox", { checked: true }) })).toHaveText([/Handbook/]);
  await all.check();
  await rows.filter({ hasText: "Handbook" }).getByRole("checkbox").uncheck();
  await page.getByRole("button", { name: "Delete" }).click();
  await finish(page, "Delete");
  await expect(rows).toHaveText([/Handbook/]);
  expect(await owner.graphql("{ links { totalCount } }")).toEqual({ links: { totalCount: 0 } });
});

test("rows come a page at a time, without waiting for their count", async ({ page, owner }) => {
  await createLinks(
    owner,
    Array.from({ length: 120 }, (_, index) => ({ url: `https://example.com/${index}` })),
  );
  let release = (): void => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/graphql", async (route) => {
    if (route.request().postData()?.includes("totalCount")) await released;
    await route.fallback();
  });
  await owner.open("/");
  const rows = rowsOf(page);
  await expect(rows).toHaveCount(50);
  release();
  await expect(page.getByText("50 of 120 links")).toBeVisible();

  await page.getByLabel("Select all shown").check();
  await page.getByRole("button", { name: "Delete" }).click();
  await finish(page, "Delete");
  await expect(page.getByText("50 of 70 links")).toBeVisible();

  const more = page.getByRole("button", { name: "Show more" });
  await more.click();
  await expect(rows).toHaveCount(70);
  await expect(more).toHaveCount(0);
  expect(new Set(await rows.getByText(/^example\.com\//).allTextContents()).size).toBe(70);
});

test("a viewer sees titles as text, and has no way to create or edit", async ({ page, owner }) => {
  const title = '<img src="x"><b>Sale</b>';
  await createLinks(owner, [{ url: "https://example.com/", title }]);
  const viewer = await owner.invite("VIEWER");
  await viewer.open("/");
  const row = rowsOf(page);
  await expect(row).toContainText(title);
  await expect(row.locator("img, b")).toHaveCount(0);
  await expect(row.getByRole("link", { name: "0 clicks" })).toHaveAttribute(
    "href",
    /\/links\/\w+\?workspace=\w+$/,
  );
  await expect(page.getByLabel("URL to shorten")).toHaveCount(0);
  await expect(page.getByRole("checkbox")).toHaveCount(0);
  await row.getByRole("button", { name: /^Actions/ }).click();
  await expect(page.getByRole("menuitem")).toHaveText(["QR code", "History"]);
});

test("a verified domain can be chosen for a new link and filtered by, and its removal shows", async ({
  page,
  owner,
  admin,
}) => {
  const host = `${owner.workspaceId.toLowerCase()}.example.com`;
  const { addDomain } = await owner.graphql<{ addDomain: { domain: { id: string } } }>(
    "mutation ($host: String!) { addDomain(host: $host) { domain { id } userErrors { message } } }",
    { host },
  );
  await admin.graphql(
    "mutation ($id: ID!) { markDomainVerified(id: $id) { userErrors { message } } }",
    addDomain.domain,
  );
  await owner.createLink({ url: "https://example.com/plain" });
  await owner.open("/?q=plain");
  await page.getByLabel("Short link's domain").selectOption(host);
  await page.getByLabel("URL to shorten").fill("https://example.com/branded");
  await page.keyboard.press("Enter");
  await expect(rowsOf(page)).toContainText([`${host}/`, "plain"]);

  await page.getByRole("button", { name: "Filters" }).click();
  await page.getByLabel("Domain", { exact: true }).selectOption(host);
  await expect(rowsOf(page)).toHaveText([/branded/]);
  await page.getByLabel("Domain", { exact: true }).selectOption({ index: 1 });
  await expect(rowsOf(page)).toHaveText([/plain/]);

  await owner.graphql(
    "mutation ($id: ID!) { removeDomain(id: $id) { userErrors { message } } }",
    addDomain.domain,
  );
  await expect
    .poll(() => owner.graphql("{ links(first: 1) { nodes { status } } }"))
    .toEqual({ links: { nodes: [{ status: "DOMAIN_REMOVED" }] } });
  await owner.open("/");
  await page.getByRole("button", { name: /^Filter/ }).click();
  await page.getByLabel("Status", { exact: true }).selectOption("Active");
  await expect(rowsOf(page)).toHaveText([/plain/]);
  await page.getByLabel("Status", { exact: true }).selectOption("Domain removed");
  await expect(rowsOf(page)).toHaveText([/Domain removed.*branded/]);
  await rowsOf(page).getByRole("link", { name: host }).click();
  await expect(page.getByText("This link's domain was removed")).toBeVisible();
});

test("a bulk action ends the selection, and the question before deleting names the links", async ({
  page,
  owner,
}) => {
  const links = await createLinks(owner, samples);
  await owner.open("/");
  await page.getByLabel("Select all shown").check();
  await choose(page, "More", "Disable");
  await expect(rowsOf(page).filter({ hasText: "Disabled" })).toHaveCount(3);
  await expect(page.getByRole("checkbox", { checked: true })).toHaveCount(0);

  for (const title of ["Spring", "Summer"])
    await rowsOf(page).filter({ hasText: title }).getByRole("checkbox").check();
  await page.getByRole("button", { name: "Delete" }).click();
  const named = page.getByRole("dialog").getByRole("listitem");
  await expect(named).toHaveCount(2);
  for (const { shortUrl } of links.slice(0, 2))
    await expect(named.filter({ hasText: shortUrl.replace("http://", "") })).toContainText("sale");
  await checkPage(page, "links-delete");
});

test("rules, a split, a cap and a password are marked in the list and on the link's page", async ({
  page,
  owner,
}) => {
  const url = "https://example.com/";
  await owner.createLink({ url });
  await owner.createLink({
    url,
    rules: [{ countries: ["DE"], url }],
    variants: ["a", "b"].map((id) => ({ id, url: url + id, weight: 1 })),
    maxClicks: 1500,
    password: "open sesame",
  });
  const marks = ["1 rule", "A/B test", "Cap of 1,500", "Password"];
  await owner.open("/");
  await expect(rowsOf(page).first().locator(".badge")).toHaveText(marks);
  await expect(rowsOf(page).last().locator(".badge")).toHaveCount(0);
  await checkPage(page, "links-marks");
  await rowsOf(page).first().getByRole("link").first().click();
  await expect(page.locator(".link-frame-summary .badge")).toHaveText(["Active", ...marks]);
});

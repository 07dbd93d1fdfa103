import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Page } from "@playwright/test";
import { button, doubleClick } from "./controls";
import { checkPage, expect, test } from "./fixture";
import { addChip, field, fill, fillSection, group, save, settings, summary } from "./linkForm";

test.use({ timezoneId: "Asia/Dhaka" });

const unique = (): string => `e${randomUUID().slice(0, 8)}`;

const everything = {
  url: "https://example.com/spring?a=%2f#top",
  title: "Spring sale",
  tags: ["mail", "print"],
  externalId: "order-17",
  metadata: { owner: "marketing", budget: [1.5, 2] },
  redirectType: "TEMPORARY_REDIRECT",
  startsAt: "2020-01-02T03:04:05.678Z",
  expiresAt: "2090-06-07T08:09:10.111Z",
  maxClicks: 500,
  fallbackUrl: "https://example.com/ended",
  fallbackWhenBroken: true,
  rules: [{ countries: ["DE", "AT"], until: "2080-01-01T00:00:59Z", url: "https://example.com/de" }],
  variants: [
    { id: "a", url: "https://example.com/a", weight: 70 },
    { id: "b", url: "https://example.com/b", weight: 30 },
  ],
  deepLinks: { ios: "shop://spring" },
  utm: { source: "newsletter" },
  forwardQuery: true,
  forwardPath: true,
  password: "open sesame",
  card: { title: "Spring", imageUrl: "https://example.com/spring.png" },
};

async function downloaded(page: Page, name: string): Promise<Buffer> {
  const started = page.waitForEvent("download");
  await button(page, name).click();
  return readFile(await (await started).path());
}

test("an edit moves the redirect, and the history restores it", async ({ page, owner }) => {
  const link = await owner.createLink({ url: "https://example.com/old" });
  const alias = unique();
  expect(await owner.visit(link.shortUrl)).toBe("https://example.com/old");
  await owner.open(`/links/${link.id}/edit`);

  await fill(page, { Destination: "https://example.com/new", "Short code": alias });
  await save(page);
  await expect(page.getByRole("heading", { level: 1 })).toContainText(alias);
  await expect(summary(page, "Further codes")).toContainText(link.code);
  await expect.poll(() => owner.visit(link.shortUrl)).toBe("https://example.com/new");

  await page.getByRole("link", { name: "History" }).click();
  const latest = page.getByRole("list", { name: "Versions" }).getByRole("listitem").first();
  await expect(latest).toContainText(`Edited by ${owner.email}`);
  await expect(latest.locator("del")).toHaveText(["https://example.com/old", link.code]);
  await expect(latest.locator("ins")).toHaveText(["https://example.com/new", alias]);
  await button(page, "Restore version 1").click();
  await button(page.getByRole("dialog"), "Restore").click();
  await expect(latest.locator("ins")).toHaveText(["https://example.com/old", link.code]);
  await expect(page.getByRole("heading", { level: 1 })).toContainText(link.code);
  await expect.poll(() => owner.visit(link.shortUrl)).toBe("https://example.com/old");
  await checkPage(page, "history");
});

test("errors stand beside their fields, and what was typed stays", async ({ page, owner }) => {
  const taken = await owner.createLink({ url: "https://example.com/", alias: unique() });
  await owner.open("/links/new?url=ftp://example.com/file");
  await checkPage(page, "new-link");
  await field(page, "Title").fill("Kept");
  await button(await fillSection(page, "Routing rules"), "Add a rule").click();
  await field(group(page, "Rule 1"), "Send them to").fill("javascript:alert(1)");
  await fillSection(page, "Your own data", { Metadata: "{oops" });
  await fillSection(page, "Schedule and cap", { "Click cap": "many" });
  await field(page, "Expires").pressSequentially("11");
  for (const title of ["Routing rules", "Your own data", "Schedule and cap"])
    await summary(page, title).click();

  await button(page, "Create link").click();
  await expect(field(page, "Expires")).toBeFocused();
  await expect(field(page, "Expires")).toHaveAccessibleDescription(/both the date and the time/);
  await expect(field(page, "Click cap")).toHaveAccessibleDescription(/whole number/);
  await expect(field(page, "Metadata")).toHaveAccessibleDescription(/not valid JSON/);

  await fill(page, { Metadata: "", "Click cap": "5", Expires: "2090-01-01T00:00" });
  await button(page, "Create link").click();
  await expect(field(page, "Destination")).toHaveAccessibleDescription(/http/);
  await expect(field(page, "Send them to")).toBeVisible();
  await expect(field(page, "Send them to")).toHaveAccessibleDescription(/http/);
  await expect(group(page, "Rule 1")).toContainText("The rule has no condition");
  await expect(field(page, "Send them to")).toHaveValue("javascript:alert(1)");
  await checkPage(page, "new-link-errors");

  await button(page, "Remove rule 1").click();
  await fill(page, { Destination: "example.com/file", "Short code": taken.code });
  await button(page, "Create link").click();
  await expect(field(page, "Short code")).toHaveAccessibleDescription(/is taken/);
  await expect(field(page, "Title")).toHaveValue("Kept");
});

test("the form takes no typing while its link is being created", async ({ page, owner }) => {
  await owner.open("/links/new?url=ftp://example.com/file");
  let answer = (): void => undefined;
  const held = new Promise<void>((resolve) => (answer = resolve));
  await page.route("**/graphql", async (route) => {
    if (route.request().postData()?.includes("EditorCreateLink")) await held;
    await route.fallback();
  });

  await field(page, "Title").press("Enter");
  await expect(field(page, "Title")).toBeDisabled();
  answer();
  await expect(field(page, "Destination")).toHaveAccessibleDescription(/http/);
  await expect(field(page, "Destination")).toBeFocused();
  await expect(field(page, "Title")).toBeEditable();
});

test("a link with every feature is made through the form", async ({ page, owner }) => {
  const prefix = unique();
  await owner.graphql(
    `mutation { saveUtmTemplate(name: "Mail", utm: {source: "newsletter", medium: "email"}) { template { name } } }`,
  );
  await owner.open("/links/new");
  await fill(page, { Destination: "example.com/spring", Title: "Spring sale" });
  await addChip(page, "Tags", "mail");

  const utm = await fillSection(page, "UTM parameters");
  await field(utm, "Template").selectOption("Mail");
  await fill(utm, { Campaign: "spring", Term: "shoes", Content: "banner" });
  await fillSection(page, "Schedule and cap", {
    Starts: "2020-03-01T09:00",
    Expires: "2090-04-01T06:30",
    "Click cap": "500",
  });
  await expect(group(page, "Schedule and cap")).toContainText("Asia/Dhaka");
  await fillSection(page, "Fallback", { "Fallback address": "https://example.com/ended" });
  await field(page, "Also use it while the destination is broken").check();
  await fillSection(page, "Password", { "Link password": "open sesame" });

  await button(await fillSection(page, "Routing rules"), "Add a rule").click();
  await field(group(page, "Rule 1"), "Tablet").check();
  await field(group(page, "Rule 1"), "Send them to").fill("https://example.com/tablet");
  await button(page, "Add a rule").click();
  const rule = group(page, "Rule 2");
  await addChip(rule, "Countries", "Germany");
  await addChip(rule, "Countries", "at");
  await addChip(rule, "Languages", "de");
  await addChip(rule, "Systems", "iOS");
  await button(rule, "Require a query parameter").click();
  await fill(rule, {
    From: "2020-03-01T06:00",
    Until: "2080-03-01T06:00",
    "Query parameter": "from",
    Value: "mail",
    "Send them to": "https://example.com/de",
  });
  await button(page, "Move rule 2 up").click();

  await fillSection(page, "Deep links", {
    iOS: "shop://i",
    Android: "shop://a",
    "Without the app": "https://example.com/app",
  });
  await button(await fillSection(page, "A/B test"), "Start a test").click();
  await fill(group(page, "Variant 2"), { Address: "https://example.com/b", Name: "bold", Weight: "150" });
  await expect(summary(page, "A/B test")).toContainText("25% / 75%");
  await fillSection(page, "Social card", {
    "Card title": "Spring",
    "Card description": "Half price",
    "Image address": "https://example.com/s.png",
  });
  await field(await fillSection(page, "Redirect"), "Redirect status").selectOption("PERMANENT_REDIRECT");
  await field(page, "Forward the query").check();
  await field(page, "Forward the path").check();
  await field(await fillSection(page, "Code options", { Prefix: prefix }), "Code style").selectOption(
    "SECRET",
  );
  await fillSection(page, "Your own data", { "External ID": "order-17", Metadata: '{"budget": [1, 2]}' });
  await checkPage(page, "new-link-full");
  await button(page, "Create link").click();

  await expect(page).toHaveURL(/\/edit\?workspace=\w+$/);
  const code: unknown = expect.stringMatching(new RegExp(`^${prefix}/\\w{22}$`));
  const anyone = {
    countries: [],
    devices: [],
    operatingSystems: [],
    languages: [],
    parameters: [],
    from: null,
    until: null,
  };
  expect(await settings(owner, page.url().split("/").at(-2) ?? "")).toEqual({
    code,
    codes: [code],
    url: "https://example.com/spring",
    title: "Spring sale",
    tags: ["mail"],
    externalId: "order-17",
    metadata: { budget: [1, 2] },
    disabled: false,
    redirectType: "PERMANENT_REDIRECT",
    startsAt: "2020-03-01T03:00:00Z",
    expiresAt: "2090-04-01T00:30:00Z",
    maxClicks: 500,
    fallbackUrl: "https://example.com/ended",
    fallbackWhenBroken: true,
    forwardQuery: true,
    forwardPath: true,
    hasPassword: true,
    rules: [
      {
        countries: ["DE", "AT"],
        devices: [],
        operatingSystems: ["iOS"],
        languages: ["de"],
        parameters: [{ name: "from", value: "mail" }],
        from: "2020-03-01T00:00:00Z",
        until: "2080-03-01T00:00:00Z",
        url: "https://example.com/de",
      },
      { ...anyone, devices: ["tablet"], url: "https://example.com/tablet" },
    ],
    deepLinks: { ios: "shop://i", android: "shop://a", fallback: "https://example.com/app" },
    variants: [
      { id: "a", url: "https://example.com/spring", weight: 50 },
      { id: "bold", url: "https://example.com/b", weight: 150 },
    ],
    utm: { source: "newsletter", medium: "email", campaign: "spring", term: "shoes", content: "banner" },
    card: { title: "Spring", description: "Half price", imageUrl: "https://example.com/s.png" },
  });
});

test("an edit sends only what changed, and null for what was cleared", async ({ page, owner }) => {
  const link = await owner.createLink(everything);
  const before = await settings(owner, link.id);
  await owner.open(`/links/${link.id}/edit`);
  await fillSection(page, "Schedule and cap");
  await field(page, "Expires").press("Tab");
  await field(page, "Title").fill("Summer sale");
  expect(await save(page)).toEqual({ title: "Summer sale" });
  expect(await settings(owner, link.id)).toEqual({ ...before, title: "Summer sale" });
  const unlocked = await page.request.post(link.shortUrl, {
    form: { password: everything.password },
    maxRedirects: 0,
  });
  expect(unlocked.headers().location).toMatch(/^https:\/\/example\.com\/[ab]\?/);

  await fill(page, { Title: "", Expires: "", "Click cap": "" });
  await fillSection(page, "UTM parameters", { Source: "" });
  await fillSection(page, "Your own data", { Metadata: "" });
  await field(await fillSection(page, "Password"), "Remove the password").check();
  await field(page, "Disable this link").check();
  const cleared = { title: null, expiresAt: null, maxClicks: null, utm: null, metadata: null };
  expect(await save(page)).toEqual({ ...cleared, password: null, disabled: true });
  expect(await settings(owner, link.id)).toEqual({
    ...before,
    ...cleared,
    hasPassword: false,
    disabled: true,
  });

  await field(page, "Metadata").fill('{"id": 12345678901234567891}');
  await save(page);
  await page.reload();
  await expect(field(page, "Metadata")).toHaveValue(/"id": 12345678901234567891\n/);
  await page.getByRole("link", { name: "History" }).click();
  await expect(page.locator("del", { hasText: "Summer sale" })).toBeVisible();
  await checkPage(page, "history-full");
});

test("a visitor is tried, a variant promoted and the link deleted", async ({ page, owner }) => {
  const link = await owner.createLink(everything);
  await owner.open(`/links/${link.id}/edit`);
  const visitor = group(page, "Visitor");
  // While it loads, there is another status inside it.
  const outcome = visitor.getByRole("status").first();
  await field(visitor, "Country").selectOption("Austria");
  await expect(outcome).toContainText("https://example.com/de?utm_source=newsletter");
  await expect(outcome).toContainText("password");
  await fillSection(page, "A/B test");
  await checkPage(page, "edit-link");

  await field(visitor, "Country").selectOption("France");
  await button(group(page, "Variant 2"), "Promote").click();
  await button(page.getByRole("dialog"), "Promote").click();
  await expect(field(page, "Destination")).toHaveValue("https://example.com/b");
  await expect(outcome).toContainText("https://example.com/b?");
  expect(await settings(owner, link.id)).toMatchObject({ url: "https://example.com/b", variants: [] });

  await button(page, "Delete link").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(page).toHaveURL(`/app/?workspace=${owner.workspaceId}`);
  expect(await settings(owner, link.id)).toBeNull();
  await page.goBack();
  await expect(page.getByRole("heading", { name: "Link not found" })).toBeVisible();
  await checkPage(page, "link-not-found");
});

test("a fetched title arrives in the open form", async ({ page, owner }) => {
  const site = createServer((_, response) =>
    response.setHeader("Content-Type", "text/html").end("<title>From the page</title>"),
  );
  await once(site.listen(0, "127.0.0.1"), "listening");
  try {
    await owner.open(`/links/new?url=http://127.0.0.1:${(site.address() as AddressInfo).port}/`);
    await field(page, "Fetch the title from the page").check();
    await button(page, "Create link").click();
    await expect(field(page, "Title")).toHaveValue("From the page");
    await expect(field(page, "Fetch the title from the page")).not.toBeChecked();
  } finally {
    site.close();
  }
});

test("unsaved changes are not lost without a warning", async ({ page, owner }) => {
  const link = await owner.createLink({ url: "https://example.com/" });
  await owner.open(`/links/${link.id}/history`);
  await page.getByRole("link", { name: "Edit", exact: true }).click();
  await field(page, "Title").fill("Unsaved");
  // page.goBack would wait for the navigation that the warning holds up.
  const back = (): Promise<void> => page.evaluate(() => history.back());
  const warning = page.getByRole("dialog", { name: "Leave without saving?" });

  for (const leave of [() => page.getByRole("link", { name: "QR code" }).click(), back]) {
    await leave();
    await button(warning, "Cancel").click();
    await expect(page).toHaveURL(/\/edit\?workspace=\w+$/);
    await expect(field(page, "Title")).toHaveValue("Unsaved");
  }

  await back();
  await button(warning, "Discard changes").click();
  await expect(page.getByRole("list", { name: "Versions" })).toBeVisible();
  await page.getByRole("link", { name: "Edit", exact: true }).click();
  await field(page, "Title").fill("Unsaved again");
  await page.getByRole("link", { name: "QR code" }).click();
  await button(warning, "Discard changes").click();
  await expect(page).toHaveURL(/\/qr\?workspace=\w+$/);
});

test("the QR code of a link on a branded domain is styled and downloaded", async ({ page, owner, admin }) => {
  const host = `${unique()}.example.com`;
  const { addDomain } = await owner.graphql<{ addDomain: { domain: { id: string } } }>(
    `mutation ($host: String!) { addDomain(host: $host) { domain { id } } }`,
    { host },
  );
  await admin.graphql(
    `mutation ($id: ID!) { markDomainVerified(id: $id) { domain { id } } }`,
    addDomain.domain,
  );
  await owner.open("/links/new?url=https://example.org/menu");
  await field(page, "Domain").selectOption(host);
  await field(page, "Short code").fill("café/menu");
  await button(page, "Create link").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(`${host}/café/menu`);
  await page.getByRole("link", { name: "QR code" }).click();
  await expect(page.getByRole("img", { name: /^QR code for/ })).toHaveJSProperty("naturalWidth", 512);

  await field(page, "Code colour").fill("#eeeeee");
  await expect(field(page, "Code colour")).toHaveAccessibleDescription(/could not read/);
  await expect(button(page, "Download PNG")).toBeDisabled();
  await field(page, "Code colour").fill("#123456");
  await field(page, "Size").selectOption("256");
  const png = await downloaded(page, "Download PNG");
  expect([png.toString("ascii", 1, 4), png.readUInt32BE(16)]).toEqual(["PNG", 256]);
  expect((await downloaded(page, "Download SVG")).toString()).toMatch(/<svg.*#123456/s);
  await checkPage(page, "qr");
});

test("a blocked link says why, and keeps its destination", async ({ page, owner, admin }) => {
  const link = await owner.createLink({ url: "https://example.com/blocked" });
  await admin.graphql(
    `mutation ($id: ID!) { takeDown(subject: {linkId: $id}, reason: "Phishing") { userErrors { message } } }`,
    { id: link.id },
  );
  await owner.open(`/links/${link.id}/edit`);
  await expect(page.getByText("Admin: Phishing")).toBeVisible();
  await field(page, "Destination").fill("https://example.com/other");
  await button(page, "Save changes").click();
  await expect(field(page, "Destination")).toHaveAccessibleDescription(/blocked/);
  await checkPage(page, "edit-link-blocked");
  await button(page, "Discard").click();
  await page.getByRole("link", { name: "QR code" }).click();
  await expect(page.getByText("No QR code")).toBeVisible();
});

test("UTM templates are saved, changed and deleted", async ({ page, owner }) => {
  await owner.open("/settings/utm");
  await expect(page.getByText("No templates yet")).toBeVisible();
  await checkPage(page, "utm-empty");
  await button(page, "New template").click();
  await field(page, "Source").fill("newsletter");
  await button(page, "Save template").click();
  await expect(field(page, "Name")).toHaveAccessibleDescription(/no name/);
  await checkPage(page, "utm-dialog");
  await field(page, "Name").fill("Mail");
  await button(page, "Save template").click();

  await button(page, "Actions for Mail").click();
  await page.getByRole("menuitem", { name: "Edit" }).click();
  await field(page, "Medium").fill("email");
  await button(page, "Save template").click();
  await expect(page.getByRole("row", { name: "Mail" })).toContainText("source: newsletter · medium: email");
  await checkPage(page, "utm");

  await button(page, "Actions for Mail").click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await button(page, "Delete template").click();
  await expect(page.getByText("No templates yet")).toBeVisible();
});

test("a viewer sees a link but cannot change it, even at the edit URL", async ({ page, owner }) => {
  const link = await owner.createLink(everything);
  await owner.graphql(
    `mutation ($id: ID!) { updateLink(id: $id, input: {title: "Second"}) { link { id } } }`,
    { id: link.id },
  );
  const viewer = await owner.invite("VIEWER");
  await viewer.open(`/links/${link.id}/edit`);
  await expect(field(page, "Destination")).toHaveValue(everything.url);
  await fillSection(page, "Routing rules");
  await expect(group(page, "Rule 1")).toContainText("Germany");
  await expect(page.locator("main form").locator(":is(input, select, textarea, button):enabled")).toHaveCount(
    0,
  );
  await expect(page.getByRole("button", { name: /Save changes|Delete link/ })).toHaveCount(0);
  await checkPage(page, "edit-link-viewer");

  await page.getByRole("link", { name: "History" }).click();
  await expect(page.getByText("Version 1")).toBeVisible();
  await expect(page.getByRole("button", { name: /Restore/ })).toHaveCount(0);
  await page.getByRole("link", { name: "QR code" }).click();
  await expect(page.getByRole("img", { name: /^QR code for/ })).toHaveJSProperty("naturalWidth", 512);
});

test("a double click or a held Enter removes one tag or rule", async ({ page, owner }) => {
  const url = "https://example.com/";
  const rules = ["DE", "FR", "IT", "ES"].map((country) => ({ countries: [country], url }));
  const link = await owner.createLink({ url, rules, tags: ["a1", "a2", "a3"] });
  await owner.open(`/links/${link.id}/edit`);
  await doubleClick(button(page, "Remove a1"), () => expect(button(page, "Remove a1")).toHaveCount(0));
  await fillSection(page, "Routing rules");
  await doubleClick(button(page, "Remove rule 1"), () => expect(group(page, "Rule 4")).toHaveCount(0));
  await button(page, "Remove rule 1").focus();
  for (let repeat = 0; repeat < 2; repeat++) await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  expect(await save(page)).toMatchObject({ tags: ["a2", "a3"], rules: rules.slice(2) });
});

test("a tried visitor's user agent and address meet the rules, unless a choice overrides them", async ({
  page,
  owner,
}) => {
  const rules = [{ countries: ["GB"], operatingSystems: ["Android"], url: "https://example.com/matched" }];
  const link = await owner.createLink({ url: "https://example.com/plain", rules });
  await owner.open(`/links/${link.id}/edit`);
  const visitor = group(page, "Visitor");
  await visitor.locator("summary").click();
  await fill(visitor, {
    "User agent":
      "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/130.0.0.0 Mobile Safari/537.36",
    // The server only looks this up in its table of countries.
    "IP address": "81.2.69.142",
  });
  await expect(visitor).toContainText("https://example.com/matched");
  await expect(visitor.locator("option:checked")).toHaveText([
    "By IP address",
    "By user agent",
    "By user agent",
  ]);
  await checkPage(page, "try-visitor");
  await field(visitor, "Country").selectOption("France");
  await expect(visitor).toContainText("https://example.com/plain");
});

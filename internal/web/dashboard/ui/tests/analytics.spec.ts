import type { Locator, Page } from "@playwright/test";
import { card, tab, total } from "./analytics";
import { checkPage, expect, test } from "./fixture";

// The addresses go only into X-Forwarded-For, from which the server finds a country.
const laptop = {
  userAgent: "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0",
  referer: "https://news.example.org/story",
  address: "81.2.69.142",
};
const phone = {
  userAgent:
    "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/17.5 Mobile/15E148 Safari/604.1",
  address: "8.8.8.8",
};

function buckets(page: Page): Locator {
  return page.getByRole("table", { name: /^Clicks by/ }).locator("tbody tr");
}

async function chartedClicks(page: Page): Promise<number> {
  const cells = await buckets(page).locator("td:first-of-type").allTextContents();
  return cells.reduce((sum, cell) => sum + Number(cell), 0);
}

function drawing(page: Page): Promise<string> {
  return page.locator(".analytics-chart canvas").evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
}

test("a user signs in, shortens a link and watches its first click arrive", async ({ page, owner }) => {
  await page.goto("/app/sign-in");
  await page.getByLabel("E-mail address").fill(owner.email);
  await page.getByLabel("Password", { exact: true }).fill(owner.password);
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.getByLabel("URL to shorten").fill("https://example.com/journey");
  await page.keyboard.press("Enter");
  const shortName = await page.locator(".links-short").innerText();
  await page.getByRole("link", { name: shortName, exact: true }).click();

  await expect(total(page, "Clicks")).toHaveText("0");
  await expect(buckets(page)).toHaveCount(30);
  await expect(page.getByText("No clicks in this range")).toBeVisible();
  await checkPage(page, "analytics-link-empty");
  const flat = await drawing(page);
  let loads = 0;
  page.on("load", () => loads++);

  await owner.visit(`http://${shortName}`, laptop);

  await expect(card(page, "Live clicks").getByRole("listitem")).toHaveText([
    /United Kingdom.*Firefox on Linux.*news\.example\.org/,
  ]);
  await expect(total(page, "Clicks")).toHaveText("1");
  await expect(total(page, "Daily visitors, summed")).toHaveText("1");
  expect(await chartedClicks(page)).toBe(1);
  await expect.poll(() => drawing(page)).not.toBe(flat);
  expect(loads).toBe(0);

  await page.getByRole("img", { name: /^Chart/ }).hover();
  await expect(page.locator(".analytics-readout")).toContainText("Clicks 0");
  await page.getByRole("img", { name: /^Chart/ }).press("End");
  await expect(page.locator(".analytics-readout")).toContainText(/so far\s*Clicks 1/);
  await expect(
    card(page, "Countries").getByRole("link", { name: "IP Geolocation by DB-IP" }),
  ).toHaveAttribute("href", "https://db-ip.com");
  await checkPage(page, "analytics-link");
});

test("slices and countries filter the rest, through a reload and Back", async ({ page, owner }) => {
  const link = await owner.createLink({ url: "https://example.com/a" });
  for (const visitor of [
    laptop,
    phone,
    phone,
    { ...phone, address: laptop.address },
    { userAgent: "curl/8.5.0" },
  ]) {
    await owner.visit(link.shortUrl, visitor);
  }
  await owner.visit(`${link.shortUrl}?qr=1`, laptop);
  await owner.open("/analytics");
  await expect(total(page, "Clicks")).toHaveText("5");
  await expect(total(page, "QR scans")).toHaveText("1");
  await expect(total(page, "Bots")).toHaveText("1");

  await card(page, "Devices").getByRole("button", { name: "Mobile 3" }).click();
  await expect(total(page, "Clicks")).toHaveText("3");
  await expect(await tab(page, "Browsers")).toHaveText([/Safari/]);
  await page.locator('path[data-country="GB"]').dispatchEvent("click");
  await expect(total(page, "Clicks")).toHaveText("1");
  await expect(page).toHaveURL(/device=mobile.*&country=GB/);

  await page.reload();
  await expect(page.getByRole("button", { name: "Remove filter: Country is United Kingdom" })).toBeVisible();
  await expect(total(page, "Clicks")).toHaveText("1");
  await checkPage(page, "analytics-filtered");
  await page.goBack();
  await expect(total(page, "Clicks")).toHaveText("3");

  // While the answer is held back, the figures of the old filter must not pass for the new one's.
  let release = (): void => undefined;
  const held = new Promise<void>((resolve) => (release = resolve));
  await page.route("**/graphql", (route) => held.then(() => route.continue()));
  await page.getByRole("button", { name: "Remove filter: Device is Mobile" }).click();
  await expect(page.locator(".analytics-figures")).toHaveAttribute("data-stale", "true");
  release();
  await expect(total(page, "Clicks")).toHaveText("5");
  await expect(page.locator(".analytics-figures")).toHaveAttribute("data-stale", "false");
});

test("a tag and a bundle count only their links, also live", async ({ page, owner }) => {
  const tagged = await owner.createLink({ url: "https://example.com/a", tags: ["spring"] });
  const bundled = await owner.createLink({ url: "https://example.com/b" });
  const { createBundle } = await owner.graphql<{ createBundle: { bundle: { id: string } } }>(
    `mutation ($id: ID!) { createBundle(input: {name: "Launch", linkIds: [$id]}) { bundle { id } } }`,
    { id: bundled.id },
  );
  for (const link of [tagged, bundled, bundled]) await owner.visit(link.shortUrl, laptop);

  await owner.open("/analytics");
  await expect(total(page, "Clicks")).toHaveText("3");
  await expect(card(page, "Top links").getByRole("listitem")).toContainText([bundled.code, tagged.code]);
  await page.getByLabel("Tag", { exact: true }).selectOption("spring");
  await expect(total(page, "Clicks")).toHaveText("1");
  await expect(page).toHaveURL(/tag=spring/);
  for (const link of [bundled, tagged]) await owner.visit(link.shortUrl, phone);
  await expect(total(page, "Clicks")).toHaveText("2");
  await expect(card(page, "Live clicks").getByRole("listitem")).toHaveText([new RegExp(tagged.code)]);

  await owner.open(`/bundles/${createBundle.bundle.id}?view=analytics`);
  await expect(total(page, "Clicks")).toHaveText("3");
  for (const link of [tagged, bundled]) await owner.visit(link.shortUrl, phone);
  await expect(total(page, "Clicks")).toHaveText("4");
  await expect(card(page, "Live clicks").getByRole("listitem")).toHaveText([new RegExp(bundled.code)]);
  await checkPage(page, "analytics-bundle");
});

test("live clicks resume after a lost connection, with none missed or repeated", async ({ page, owner }) => {
  const link = await owner.createLink({ url: "https://example.com/a" });
  let cut = (): Promise<void> => Promise.resolve();
  let reachable = true;
  await page.routeWebSocket("**/graphql", async (socket) => {
    if (!reachable) return socket.close();
    socket.connectToServer();
    cut = () => socket.close();
  });
  await owner.open(`/links/${link.id}`);
  await expect(total(page, "Clicks")).toHaveText("0");
  const clicks = card(page, "Live clicks").getByRole("listitem");
  await owner.visit(link.shortUrl, laptop);
  await expect(clicks).toHaveCount(1);

  reachable = false;
  await cut();
  await owner.visit(link.shortUrl, phone);
  await expect.poll(() => owner.graphql(`{ stats { clicks } }`)).toEqual({ stats: { clicks: 2 } });
  reachable = true;
  await expect(clicks).toHaveText([/Safari/, /Firefox/]);
});

test("markup in a referrer or in the address stays text, and bad values break nothing", async ({
  page,
  owner,
}) => {
  const link = await owner.createLink({ url: "https://example.com/a" });
  for (let i = 0; i < 8; i++)
    await owner.visit(link.shortUrl, { ...laptop, referer: `https://site${String(i)}.example.net/` });
  await owner.visit(link.shortUrl, { ...laptop, referer: "https://<b>bold<i>.example.net/" });
  // The server files such a referrer under "(unknown)". The page must not depend on that, so one name is swapped.
  await page.route("**/graphql", async (route) => {
    if (!route.request().postData()?.includes("AnalyticsOfLink")) return route.continue();
    const response = await route.fetch();
    return route.fulfill({
      response,
      body: (await response.text()).replace("site0.example.net", "<img src=x>"),
    });
  });
  await owner.open(`/links/${link.id}?range=custom&from=2026-02-31&to=soon&browser=(other)`);
  await expect(page.getByText("The range in this address is not valid")).toBeVisible();
  await expect(total(page, "Clicks")).toHaveText("9");
  await tab(page, "Referrers");
  await page.getByRole("button", { name: "Show all referrers" }).click();
  await expect(page.getByRole("dialog").getByRole("listitem")).toHaveCount(9);
  await expect(page.getByRole("dialog").getByRole("button", { name: "Unknown 1" })).toBeVisible();
  await expect(page.getByRole("dialog").getByText("<img src=x>")).toBeVisible();
  await page.getByRole("dialog").getByRole("button", { name: "site7.example.net" }).click();
  await expect(total(page, "Clicks")).toHaveText("1");

  await owner.open(`/links/${link.id}?country=${encodeURIComponent("<img src=x>")}`);
  await expect(page.getByText("Country is <img src=x>")).toBeVisible();
  await expect(page.getByText("No clicks match these filters")).toBeVisible();
});

test("the API's limits are explained, and what can be counted is kept", async ({ page, owner }) => {
  const link = await owner.createLink({ url: "https://example.com/a", tags: ["large"] });
  await owner.visit(link.shortUrl, laptop);
  await expect.poll(() => owner.graphql(`{ stats { clicks } }`)).toEqual({ stats: { clicks: 1 } });
  // A real refusal takes 50,000 links or clicks that are 400 days old, so these two are played back.
  await page.route("**/graphql", (route) => {
    const { variables } = route.request().postDataJSON() as {
      variables?: { timeline?: boolean; filter?: { device?: string } };
    };
    const refuse = (code: string, message: string): Promise<void> =>
      route.fulfill({ json: { data: { stats: null }, errors: [{ message, extensions: { code } }] } });
    if (variables?.filter?.device)
      return refuse("PAST_RETENTION", "Single clicks before 2025-01-01 are no longer kept. Start later.");
    if (variables?.timeline)
      return refuse("TOO_COMPLEX", "The tag is on more than 50000 links. Ask only for clicks.");
    return route.continue();
  });

  await owner.open("/analytics?tag=large&device=mobile");
  await expect(
    page.getByText("Single clicks before 2025-01-01 are no longer kept. No figures can be shown."),
  ).toBeVisible();
  await page.getByRole("button", { name: "Show without filters" }).click();
  await expect(
    page.getByText(
      "The tag is on more than 50000 links. Visitors, the chart, scans and breakdowns are left out.",
    ),
  ).toBeVisible();
  await expect(total(page, "Clicks")).toHaveText("1");
  await expect(total(page, "Daily visitors, summed")).toHaveText("Not counted");
  await checkPage(page, "analytics-limit");
});

test.describe("in Kathmandu", () => {
  test.use({ timezoneId: "Asia/Kathmandu" });

  test("each preset is cut by the local clock", async ({ page, owner }) => {
    const link = await owner.createLink({ url: "https://example.com/a" });
    await owner.visit(link.shortUrl, laptop);
    await owner.open(`/links/${link.id}`);
    await expect(total(page, "Clicks")).toHaveText("1");

    const [day = 0, month = 0] = new Date()
      .toLocaleDateString("en-GB", { timeZone: "Asia/Kathmandu" })
      .split("/")
      .map(Number);
    const midnight = /T18:15:00Z$/;
    const presets = [
      ["Last hour", 60, /:00Z$/],
      ["Last 24 hours", 24, /:15:00Z$/],
      ["Last 7 days", 7, midnight],
      ["Last 90 days", 90, midnight],
      ["Last 12 months", 12, midnight],
      ["This month", day, midnight],
      ["This year", month, /-12-31T18:15:00Z$/],
    ] as const;
    for (const [label, count, start] of presets) {
      await page.getByLabel("Range").selectOption({ label });
      // If the minute turns between the browser's clock and the server's, there is one more point.
      await expect(async () => {
        await page.reload();
        await expect(buckets(page)).toHaveCount(count);
      }).toPass();
      await expect(buckets(page).first().locator("time")).toHaveAttribute("datetime", start);
      expect(await chartedClicks(page)).toBe(1);
    }
    await page.getByLabel("Range").selectOption({ label: "Today" });
    await expect(buckets(page).first()).toContainText("00:00 GMT+5:45");
    await page.getByLabel("Range").selectOption({ label: "All time" });
    await expect(page.getByRole("table", { name: "Clicks by minute" })).toBeAttached();
    expect(await chartedClicks(page)).toBe(1);
  });
});

test.describe("in London", () => {
  test.use({ timezoneId: "Europe/London" });

  test("a custom range has 25 or 23 hours on the days when the clocks change", async ({ page, owner }) => {
    await owner.open("/analytics");
    await page.getByLabel("Range").selectOption({ label: "Custom range" });
    await page.getByLabel("First day").fill("2024-10-27");
    await page.getByLabel("Last day").fill("2024-10-26");
    await page.getByRole("button", { name: "Apply" }).click();
    await expect(page.getByText("The last day is before the first.")).toBeVisible();
    await page.getByLabel("Last day").fill("2024-10-27");
    await page.getByRole("button", { name: "Apply" }).click();
    await expect(buckets(page)).toHaveCount(25);
    await expect(buckets(page).filter({ hasText: "01:00" })).toContainText(["BST", "GMT"]);

    await owner.open("/analytics?range=custom&from=2024-03-31&to=2024-03-31");
    await expect(buckets(page)).toHaveCount(23);
  });

  test("the address holds the time zone, and one from another zone is cut by that", async ({
    page,
    owner,
  }) => {
    await owner.open("/analytics");
    await expect(page).toHaveURL(/tz=Europe%2FLondon/);

    // In Santiago, this day began at 01:00.
    await owner.open("/analytics?range=custom&from=2024-09-08&to=2024-09-08&tz=America/Santiago");
    await expect(buckets(page)).toHaveCount(23);
    await expect(buckets(page).first()).toContainText("8 Sept, 01:00");
    await expect(buckets(page).first().locator("time")).toHaveAttribute("datetime", "2024-09-08T04:00:00Z");
    await checkPage(page, "analytics-zone");
    await page.getByRole("button", { name: "Use Europe/London time" }).click();
    await expect(buckets(page)).toHaveCount(24);

    await page.getByRole("button", { name: "Choose the time zone" }).click();
    await page.getByRole("combobox", { name: "Time zone" }).selectOption("Asia/Seoul");
    await page.getByRole("button", { name: "Apply" }).click();
    await expect(buckets(page).first().locator("time")).toHaveAttribute("datetime", "2024-09-07T15:00:00Z");

    await owner.open("/analytics?tz=Nowhere");
    await expect(page.getByText("Clicks by day, in Europe/London time")).toBeVisible();
  });
});

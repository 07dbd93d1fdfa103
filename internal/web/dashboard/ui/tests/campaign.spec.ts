import { readFile } from "node:fs/promises";
import { card, tab, total } from "./analytics";
import { checkPage, expect, test, type Account } from "./fixture";
import { runCommand } from "./fixture/server";

async function sell(owner: Account, destination: string, externalId: string, amount: number): Promise<void> {
  const clickId = new URL(destination).searchParams.get("hl_click");
  await owner.graphql(
    "mutation ($input: ConversionInput!) { recordConversion(input: $input) { userErrors { message } } }",
    {
      input: { clickId, name: "sale", externalId, amount, currency: "GBP" },
    },
  );
}

test("a campaign in four channels shows which earned most, and its report opens signed out", async ({
  page,
  owner,
}) => {
  await owner.open("/");
  await page.getByLabel("URL to shorten").fill("https://example.com/spring?utm_source=old");
  await page.getByRole("link", { name: "New campaign" }).click();
  await page.getByLabel("Campaign", { exact: true }).fill("spring");
  await page.getByRole("button", { name: "Make 4 links" }).click();
  await expect(page.getByText("The address has utm_source")).toBeVisible();
  await page.getByLabel("Destination").fill("https://listed.example/");
  await page.getByRole("button", { name: "Make 4 links" }).click();
  await expect(page.getByLabel("Destination")).toHaveAccessibleDescription(/block/);
  await page.getByLabel("Destination").fill("https://example.com/spring");
  await checkPage(page, "campaign-form");
  await page.getByRole("button", { name: "Make 4 links" }).click();
  const made = page.getByRole("table", { name: "The campaign’s links" }).locator("tbody td:nth-child(2)");
  await expect(made).toHaveCount(4);
  await checkPage(page, "campaign-links");

  const [mail = "", sms = "", print = "", ad = ""] = (await made.allTextContents()).map(
    (name) => `http://${name}`,
  );
  for (let i = 0; i < 3; i++) await owner.visit(ad, { referer: "https://www.google.com/" });
  await sell(owner, await owner.visit(ad, { referer: "https://www.google.com/" }), "1", 1500);
  await owner.visit(mail);
  await sell(owner, await owner.visit(mail), "2", 4000);
  const byText = await owner.visit(sms);
  await sell(owner, byText, "3", 9000);
  await sell(owner, byText, "3-refund", -2000);
  await owner.visit(`${print}?qr=1`);

  await page.getByRole("link", { name: "See the campaign’s results" }).click();
  await expect(total(page, "Clicks")).toHaveText("8");
  await page.getByLabel("Range").selectOption({ label: "This month" });
  await page.getByLabel("Comparison").selectOption({ label: "Against the period before" });
  await page.getByRole("button", { name: "Revenue", exact: true }).click();
  await expect(total(page, "Revenue")).toHaveText("£125.00 New (Was £0.00)");
  const channels = card(page, "Channels").getByRole("listitem");
  await expect(channels).toHaveText([
    /^SMS\s+£70.00 100% New/,
    /^E-mail\s+£40.00 50%/,
    /^Paid\s+£15.00 25%/,
    /^QR code\s+£0.00 0%/,
  ]);
  await expect(await tab(page, "Sources")).toContainText(["customers", "newsletter", "google", "flyer"]);
  await checkPage(page, "campaign-results");

  await channels.getByRole("button", { name: /^SMS/ }).click();
  await page.getByRole("button", { name: "Export these figures" }).click();
  await page.getByLabel("One row for each").selectOption({ label: "UTM source" });
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download" }).click();
  expect(await readFile(await (await download).path(), "utf8")).toBe(
    "\uFEFFname,clicks,share,conversions,conversionRate,revenueGBP\ncustomers,1,1,1,1,70.00\n",
  );

  await page.getByRole("button", { name: "Share a report" }).click();
  await page.getByLabel("Password").fill("open sesame");
  await checkPage(page, "campaign-share");
  await page.getByRole("button", { name: "Share", exact: true }).click();
  const address = await page.getByLabel("Address of the report").inputValue();

  await page.goto("about:blank");
  await page.context().clearCookies();
  await page.goto(address);
  const open = async (password: string): Promise<void> => {
    await page.getByLabel("Password").fill(password);
    await page.getByRole("button", { name: "Open" }).click();
  };
  await open("wrong");
  await expect(page.getByText("That is not the password")).toBeVisible();
  await checkPage(page, "report-password");
  await open("open sesame");
  await expect(page.getByRole("heading", { name: "spring" })).toBeVisible();
  await expect(total(page, "Conversions")).toHaveText("3");
  await expect(page.locator("main")).not.toContainText(/£|Revenue|example\.com|Top links/);
  await checkPage(page, "report");
  await channels.getByRole("button", { name: /^Paid/ }).click();
  await expect(total(page, "Clicks")).toHaveText("4");
  await page.reload();
  await open("open sesame");
  await expect(total(page, "Clicks")).toHaveText("4");

  await owner.open("/settings/reports");
  await page.getByRole("button", { name: "Revoke spring" }).waitFor();
  await checkPage(page, "shared-reports");
  await page.getByRole("button", { name: "Revoke spring" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await expect(page.getByText("Nothing is shared")).toBeVisible();
  await page.goto(address);
  await expect(page.getByText("This report is not available")).toBeVisible();
});

test("the demo's campaign is compared with the month before, and its A/B test has a verdict", async ({
  page,
  owner,
}) => {
  test.skip(!process.env.DASHBOARD_DATA_DIR, "The demo needs the server's data folder.");
  await runCommand("demo", "--user", owner.email);
  const { memberships } = await owner.graphql("{ memberships { nodes { workspace { id name } } } }");
  const demo = memberships.nodes.find(({ workspace }: { workspace: { name: string } }) =>
    workspace.name.startsWith("Demo"),
  ).workspace.id;
  await owner.open(`/analytics?workspace=${demo}&tz=UTC`);
  await expect(await tab(page, "Tags")).toContainText(["product"]);
  await checkPage(page, "demo");

  await owner.open(
    `/analytics?workspace=${demo}&tz=UTC&tag=summer-sale&range=lastMonth&compare=period_before&metric=USD`,
  );
  const now = new Date();
  const firstOf = (monthsAgo: number): string =>
    new Date(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() - monthsAgo)).toISOString();
  const earned = async (monthsAgo: number): Promise<[string, number][]> => {
    const { stats } = await owner
      .in(demo)
      .graphql(
        `query ($from: DateTime, $to: DateTime) { stats(tag: "summer-sale", from: $from, to: $to) { breakdown(dimension: CHANNEL) { name revenue { amount } } } }`,
        { from: firstOf(monthsAgo), to: firstOf(monthsAgo - 1) },
      );
    return stats.breakdown.map(({ name, revenue }: { name: string; revenue: { amount: number }[] }) => [
      name,
      revenue[0]?.amount ?? 0,
    ]);
  };
  const [[best, amount] = ["", 0]] = (await earned(1)).sort((a, b) => b[1] - a[1]);
  const dollars = (cents = 0): string =>
    (cents / 100).toLocaleString("en-GB", { style: "currency", currency: "USD" });
  const first = card(page, "Channels").getByRole("listitem").first();
  await expect(first).toContainText(dollars(amount));
  await expect(first).toContainText(`Was ${dollars(new Map(await earned(2)).get(best))}`);
  await expect(page.getByRole("table", { name: "Revenue by day" }).getByRole("columnheader")).toContainText([
    "Earlier period",
  ]);
  await checkPage(page, "demo-compared");

  await owner.open(`/?workspace=${demo}&q=pricing`);
  await page.locator(".links-short").first().click();
  await page.getByLabel("Range").selectOption({ label: "Last 90 days" });
  await expect(card(page, "A/B test")).toContainText("The winner is yearly-first");
  await checkPage(page, "demo-ab-test");
});

test("a duplicate has its original's settings, a code of its own, and a warning about the password", async ({
  page,
  owner,
}) => {
  const settings = {
    title: "Spring",
    tags: ["spring"],
    trackConversions: true,
    maxClicks: 5,
    utm: { source: "mail" },
  };
  const original = await owner.createLink({
    url: "https://example.com/a",
    externalId: "7",
    password: "secret",
    codeStyle: "SECRET",
    ...settings,
  });
  await owner.open("/");
  await page.getByRole("button", { name: /^Actions for/ }).click();
  await page.getByRole("menuitem", { name: "Duplicate" }).click();
  await expect(page.getByText("Its password cannot be copied")).toBeVisible();
  await checkPage(page, "duplicate");
  await page.getByRole("button", { name: "Create link" }).click();
  await expect(page).toHaveURL(/\/edit/);
  const { links } = await owner.graphql(
    "{ links { nodes { code url externalId hasSecretCode title tags trackConversions maxClicks utm { source } } } }",
  );
  expect(links.nodes[0]).toEqual({
    ...settings,
    url: "https://example.com/a",
    externalId: null,
    hasSecretCode: true,
    code: expect.not.stringContaining(original.code),
  });
});

import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { button } from "./controls";
import { checkPage, expect, test } from "./fixture";

async function downloaded(page: Page, name: string): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, name).click()]);
  return readFile(await download.path(), "utf8");
}

function counts(page: Page): Promise<string[]> {
  return page.getByRole("definition").allInnerTexts();
}

test("a CSV with a bad row is mapped, tried and imported", async ({ page, owner }) => {
  const code = `moved-${Date.now()}`;
  const rows = [
    "Goes to,slug,name,created,description",
    `https://example.com/menu,${code}-a,Café menu,03/04/2024,Printed`,
    `ftp://example.com/file,${code}-b,Old file,03/04/2024,`,
    `https://example.org/hours,${code}-c,Opening hours,05/06/2024,`,
  ];
  const stored = (): Promise<unknown> =>
    owner.graphql("{ links(orderBy: OLDEST) { nodes { code url title tags createdAt } } }");
  await owner.open("/import");
  await expect(page.getByText("No imports yet")).toBeVisible();
  await checkPage(page, "imports-empty");

  // Not UTF-8, so the title survives only if the browser sends the bytes as they are.
  await page.getByLabel("File to import").setInputFiles({
    name: "old links.csv",
    mimeType: "text/csv",
    buffer: Buffer.from(rows.join("\r\n"), "latin1"),
  });
  await expect(page.getByRole("radio", { name: /^Cyrillic.*Cafй menu/ })).toBeVisible();
  await expect(page.getByRole("button", { name: "Start with a dry run" })).toBeHidden();
  await page.getByRole("radio", { name: /^Western European \(windows-1252\).*Café menu/ }).check();
  await expect(page.getByLabel("Import slug as")).toHaveValue("code");
  await expect(page.getByLabel("Import Goes to as")).toHaveValue("url");
  await page.getByLabel("Import Goes to as").selectOption("");
  await expect(page.getByRole("button", { name: "Start with a dry run" })).toBeDisabled();
  await page.getByLabel("Import Goes to as").selectOption("url");
  await page.getByLabel("Tags for every link").fill("moved");
  await page.keyboard.press("Enter");
  await button(page, "Start with a dry run").click();
  await expect(page.getByText(/03\/04\/2024 on line 2 is ambiguous/)).toBeVisible();
  await checkPage(page, "import-mapping");
  await page.getByLabel("Date order").selectOption("DMY");
  await button(page, "Start with a dry run").click();

  await expect(page.getByText("Dry run done")).toBeVisible();
  expect(await counts(page)).toEqual(["2", "0", "0", "0", "1"]);
  await expect(page.getByRole("row", { name: /^3 Failed/ })).toContainText("http");
  await expect(page.getByText("These columns are not imported: description.")).toBeVisible();
  expect(await stored()).toEqual({ links: { nodes: [] } });
  await checkPage(page, "import-dry-run");

  await button(page, "Change settings").click();
  await expect(page.getByLabel("Import Goes to as")).toHaveValue("url");
  await expect(page.getByLabel("Date order")).toHaveValue("DMY");
  await button(page, "Back to the results").click();
  await button(page, "Import for real").click();
  await expect(page.getByText("Imported", { exact: true })).toBeVisible();
  expect(await stored()).toEqual({
    links: {
      nodes: [
        {
          code: `${code}-a`,
          url: "https://example.com/menu",
          title: "Café menu",
          tags: ["moved"],
          createdAt: "2024-04-03T00:00:00Z",
        },
        {
          code: `${code}-c`,
          url: "https://example.org/hours",
          title: "Opening hours",
          tags: ["moved"],
          createdAt: "2024-06-05T00:00:00Z",
        },
      ],
    },
  });
  expect(await downloaded(page, "Rows with their short URLs")).toContain(`/${code}-a,CREATED`);
  expect(await downloaded(page, "Problem report")).toMatch(/^3,FAILED/m);

  await page.getByRole("link", { name: "All imports" }).click();
  await expect(page.getByRole("row", { name: /old links\.csv/ })).toContainText("2 created · 1 failed");
  await checkPage(page, "imports");

  await owner.open("/export");
  const exported = await downloaded(page, "Download");
  expect(exported).toContain(`${code}-a`);
  expect(exported).toContain(`${code}-c`);
  expect(exported).not.toContain(`${code}-b`);
});

test("a dropped file updates a link from the columns that are left in", async ({ page, owner }) => {
  const link = await owner.createLink({ url: "https://example.com/before", maxClicks: 1 });
  await owner.open("/import");
  const dataTransfer = await page.evaluateHandle((content: string) => {
    const dropped = new DataTransfer();
    dropped.items.add(new File([content], "edits.csv"));
    return dropped;
  }, `code,url,tags,maxClicks\n${link.code},https://example.com/after,unwanted,5\n`);
  await page.getByText("Drop a file here").dispatchEvent("drop", { dataTransfer });

  await page.getByLabel("Import tags as").selectOption("");
  await page.getByRole("radio", { name: /Update the link/ }).check();
  await page.getByLabel(/^Let rows lift caps/).check();
  await button(page, "Import now").click();
  await button(page, "Import and update").click();
  await expect(page.getByText("Imported", { exact: true })).toBeVisible();
  expect(await owner.graphql("{ links { nodes { url tags maxClicks } } }")).toEqual({
    links: { nodes: [{ url: "https://example.com/after", tags: [], maxClicks: 5 }] },
  });

  await button(page, "Delete").click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await expect(page.getByText("No imports yet")).toBeVisible();
});

test("an import that waits for its quota can be stopped", async ({ page, owner, admin }) => {
  await admin.graphql(
    "mutation($id: ID!) { setWorkspacePlan(workspaceId: $id, linksPerHour: 2) { userErrors { message } } }",
    { id: owner.workspaceId },
  );
  const urls = ["a", "b", "c", "d"].map((path: string) => `https://example.com/${path}`);
  await owner.open("/import");
  await page
    .getByLabel("File to import")
    .setInputFiles({ name: "urls.txt", mimeType: "text/plain", buffer: Buffer.from(urls.join("\n")) });
  await button(page, "Import now").click();
  await expect(page.getByText("The hourly quota is used up.")).toBeVisible();
  await expect(page.getByRole("progressbar", { name: "Rows done" })).toBeVisible();
  await checkPage(page, "import-running");

  await button(page, "Cancel run").click();
  await button(page, "Stop import").click();
  await expect(page.getByText("Cancelled", { exact: true })).toBeVisible();
  expect(await owner.graphql("{ imports { nodes { status } } }")).toEqual({
    imports: { nodes: [{ status: "CANCELLED" }] },
  });

  await owner.open("/settings");
  await expect(page.getByText(/of 2 links an hour left/)).toBeVisible();
  await checkPage(page, "workspace-quota");
});

test("exports follow their filters and format", async ({ page, owner, allowConsoleError }) => {
  const tagged = await owner.createLink({ url: "https://example.com/tagged", tags: ["print"] });
  const other = await owner.createLink({ url: "https://example.com/other" });
  await owner.visit(other.shortUrl, { referer: "https://example.net/post" });
  await expect
    .poll(() => owner.graphql("{ clicks { nodes { bot } } }"))
    .toEqual({ clicks: { nodes: [{ bot: false }] } });
  await owner.open("/export");

  await page.getByLabel("Tag", { exact: true }).fill("print");
  await page.getByRole("radio", { name: /JSON Lines/ }).check();
  await checkPage(page, "export-links");
  expect(JSON.parse(await downloaded(page, "Download"))).toMatchObject({ code: tagged.code });

  await page.getByRole("radio", { name: /^Clicks/ }).check();
  expect(JSON.parse(await downloaded(page, "Download"))).toMatchObject({
    code: other.code,
    referrer: "example.net",
  });

  await page.getByRole("radio", { name: /^Statistics/ }).check();
  await page.getByRole("radio", { name: /^CSV/ }).check();
  await page.getByRole("combobox", { name: "Clicks on" }).selectOption("link");
  await page.getByLabel("Code or short URL").fill(other.shortUrl);
  await page.getByRole("combobox", { name: "One row for each" }).selectOption("referrer");
  await checkPage(page, "export-statistics");
  expect(await downloaded(page, "Download")).toMatch(
    /^\uFEFFname,clicks,share,conversions,conversionRate\nexample\.net,1,1,0,0\n$/,
  );

  await page.getByRole("radio", { name: /^Clicks/ }).check();
  await page.getByLabel("Code or short URL").fill(`/${other.code}`);
  await page.getByRole("combobox", { name: "Time zone" }).selectOption("Asia/Tokyo");
  expect(await downloaded(page, "Download")).toMatch(/^[\d-]+T[\d:.]+\+09:00,/m);

  await page.getByRole("combobox", { name: "Clicks on" }).selectOption("tag");
  allowConsoleError(/404.*tag=pritn/);
  await page.getByLabel("Tag", { exact: true }).fill("pritn");
  await button(page, "Download").click();
  await expect(page.getByText('no link with the tag "pritn"')).toBeVisible();
});

test("a download that is refused or breaks off saves nothing", async ({ page, owner }) => {
  let saved = 0;
  page.on("download", () => saved++);
  await owner.open("/export");
  // The real server cannot be made to fail in the middle of a body.
  await page.evaluate(() => {
    const real = window.fetch;
    const broken = new ReadableStream({
      start: (stream: ReadableStreamDefaultController) =>
        stream.enqueue(new TextEncoder().encode("code,url\n")),
      pull: (stream: ReadableStreamDefaultController) => stream.error(new TypeError("network error")),
    });
    const answers = [
      new Response(broken),
      Response.json({ detail: "MongoDB did not answer." }, { status: 503 }),
    ];
    window.fetch = async (...call: Parameters<typeof fetch>) =>
      (String(call[0]).includes("/exports/") && answers.shift()) || real(...call);
  });

  await button(page, "Download").click();
  await expect(page.getByText("The download broke off, so nothing was saved.")).toBeVisible();
  await button(page, "Download").click();
  await expect(page.getByText("MongoDB did not answer.")).toBeVisible();
  expect(await downloaded(page, "Download")).toContain("importedClicks");
  expect(saved).toBe(1);
});

test("a log of old clicks replaces an imported total, and is in the figures of all time", async ({
  page,
  owner,
}) => {
  const code = `logged-${Date.now()}`;
  async function importFile(name: string, rows: string[]): Promise<void> {
    await owner.open("/import");
    await page
      .getByLabel("File to import")
      .setInputFiles({ name, mimeType: "text/csv", buffer: Buffer.from(rows.join("\n")) });
    await expect(page.getByText(/from YOURLS/)).toBeVisible();
    await checkPage(page, `import-${name}`);
    await button(page, "Import now").click();
    await expect(page.getByText("Imported", { exact: true })).toBeVisible();
  }
  await importFile("links", ["keyword,url,clicks", `${code},https://example.com/,5`]);
  const agent = '"Mozilla/5.0 (X11; Linux x86_64; rv:120.0) Gecko/20100101 Firefox/120.0"';
  await importFile("clicks", [
    "click_id,click_time,shorturl,referrer,user_agent,ip_address,country_code",
    `1,2021-03-04 10:00:00,${code},https://news.example/,${agent},192.0.2.1,FR`,
    `2,2022-05-06 11:00:00,${code},https://news.example/,${agent},192.0.2.2,FR`,
  ]);
  await expect
    .poll(() => owner.graphql("{ links { nodes { clickCount importedClicks } } }"))
    .toEqual({ links: { nodes: [{ clickCount: 2, importedClicks: 3 }] } });

  await page.getByRole("link", { name: "See the clicks" }).click();
  await expect(page.getByRole("row", { name: "March 2021 1 1" })).toBeAttached();
  await owner.open("/");
  await page.getByRole("link", { name: "5 clicks" }).click();
  await page.goto(`${page.url()}&range=all`);
  await expect(page.getByRole("row", { name: "March 2021 1 1" })).toBeAttached();
});

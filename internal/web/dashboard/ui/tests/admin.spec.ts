import { randomBytes } from "node:crypto";
import { rename } from "node:fs/promises";
import type { Locator, Page } from "@playwright/test";
import { choose } from "./controls";
import { checkPage, expect, test } from "./fixture";

const unique = (): string => randomBytes(5).toString("hex");

async function agree(page: Page, action: string): Promise<void> {
  await page.getByRole("dialog").last().getByRole("button", { name: action, exact: true }).click();
}

const rowOf = (page: Page, text: string): Locator => page.getByRole("row").filter({ hasText: text });

async function statusOf(shortUrl: string): Promise<number> {
  return (await fetch(shortUrl, { method: "HEAD", redirect: "manual" })).status;
}

test("a task that failed is retried, and leaves the list", async ({ page, admin }) => {
  const list = process.env.DASHBOARD_BLOCKLIST;
  if (!list) throw new Error("DASHBOARD_BLOCKLIST must name the server's block list file.");
  await admin.graphql(`mutation { clearFailedTasks(queue: "reputation") { userErrors { message } } }`);
  await admin.open("/admin");

  // The job fails for as long as its file is missing.
  await rename(list, `${list}.away`);
  try {
    await choose(page, "Actions for reputation", "Run now");
    await expect(page.getByRole("button", { name: "1 failed in reputation" })).toBeVisible();
  } finally {
    await rename(`${list}.away`, list);
  }
  await checkPage(page, "admin-queues");
  await page.getByRole("button", { name: "1 failed in reputation" }).click();
  const dialog = page.getByRole("dialog", { name: "Failed tasks of reputation" });
  await expect(dialog.getByRole("listitem")).toContainText("no such file");
  await checkPage(page, "admin-failed");

  await dialog.getByRole("button", { name: "Retry" }).click();
  await expect(dialog.getByText("No failed tasks")).toBeVisible();
  // Only a new run takes the error from the source.
  await expect
    .poll(() => admin.graphql(`{ listSources { error } }`))
    .toEqual({ listSources: [{ error: null }] });

  await admin.open("/admin/lists?view=sources");
  await expect(rowOf(page, "blocklist.txt")).toBeVisible();
  await rowOf(page, "blocklist.txt").getByText("1 line skipped").click();
  await expect(page.getByText("Line 2: it is a range of addresses")).toBeVisible();
  await checkPage(page, "admin-sources");
  await page.getByRole("link", { name: "Providers" }).click();
  await expect(page.getByText("No provider has a key")).toBeVisible();
});

test("a queue is paused and resumed, which the audit log records", async ({ page, admin }) => {
  const queue = rowOf(page, "click-retention");
  await admin.open("/admin");
  try {
    await choose(page, "Actions for click-retention", "Pause");
    await agree(page, "Pause");
    await expect(queue).toContainText("Paused");
    await choose(page, "Actions for click-retention", "Resume");
    await expect(queue).not.toContainText("Paused");
  } finally {
    await admin.graphql(`mutation { resumeQueue(queue: "click-retention") { userErrors { message } } }`);
  }
  await admin.open("/admin/audit");
  await expect(
    page
      .getByRole("row")
      .filter({ hasText: /paused/i })
      .first(),
  ).toContainText("click-retention");
  await checkPage(page, "admin-audit");
});

test("a reported link is taken down and restored, and another is dismissed", async ({
  page,
  owner,
  admin,
}) => {
  const host = `${unique()}.example.net`;
  const reason = `Phishing ${unique()}`;
  const harmful = await owner.createLink({ url: `https://${host}/sign-in` });
  const harmless = await owner.createLink({ url: `https://${host}/about` });
  for (const { shortUrl } of [harmful, harmless]) {
    await owner.graphql(
      `mutation ($input: ReportLinkInput!) { reportLink(input: $input) { userErrors { message } } }`,
      {
        input: { link: shortUrl, category: "PHISHING", details: "Asks for a <b>bank</b> password" },
      },
    );
  }

  await admin.open("/admin/review");
  const group = page.getByRole("button", { name: host });
  await group.click();
  const caseOf = (code: string): Locator => page.getByRole("listitem").filter({ hasText: code }).last();
  await expect(caseOf(harmful.code)).toContainText("Asks for a <b>bank</b> password");
  await expect(caseOf(harmful.code)).toContainText(`https://${host}/sign-in`);
  await expect(page.locator(`a[href*="${host}"], a[href="${harmful.shortUrl}"]`)).toHaveCount(0);
  await checkPage(page, "admin-review");

  await caseOf(harmful.code).getByRole("button", { name: "Take down" }).click();
  await agree(page, "Take down");
  await expect(page.getByRole("dialog")).toContainText("Give a reason");
  await checkPage(page, "admin-takedown");
  await page.getByLabel("Reason").fill(reason);
  await agree(page, "Take down");
  await expect(group).toContainText("1 link from");
  await caseOf(harmless.code).getByRole("button", { name: "Dismiss", exact: true }).click();
  await expect(group).toHaveCount(0);
  await expect.poll(() => statusOf(harmful.shortUrl)).toBe(403);
  expect(await statusOf(harmless.shortUrl)).toBe(302);

  await page.getByRole("link", { name: "Inspect", exact: true }).click();
  await page.getByRole("searchbox").fill(harmful.shortUrl);
  await page.keyboard.press("Enter");
  await expect(page.getByText(reason)).toBeVisible();
  await checkPage(page, "admin-inspect");

  await page.getByRole("link", { name: "Takedowns" }).click();
  await rowOf(page, reason).getByRole("button", { name: "Undo" }).click();
  await agree(page, "Undo takedown");
  await expect(rowOf(page, reason)).toHaveCount(0);
  await expect.poll(() => statusOf(harmful.shortUrl)).toBe(302);

  await page.getByRole("link", { name: "Classifier" }).click();
  await expect(page.getByText("Not in use")).toBeVisible();
});

test("taking down a group blocks a link that was edited after its report, and spares both hosts", async ({
  page,
  owner,
  admin,
}) => {
  const [before, after, name] = [`${unique()}.example.net`, `${unique()}.example.net`, `Shop ${unique()}`];
  await owner.graphql(
    `mutation ($name: String!) { renameWorkspace(name: $name) { userErrors { message } } }`,
    { name },
  );
  const link = await owner.createLink({ url: `https://${before}/` });
  await owner.graphql(
    `mutation ($id: ID!, $link: String!, $url: String!) {
      reportLink(input: { link: $link, category: PHISHING }) { userErrors { message } }
      updateLink(id: $id, input: { url: $url }) { userErrors { message } }
    }`,
    { id: link.id, link: link.shortUrl, url: `https://${after}/` },
  );

  await admin.open("/admin/review");
  await page.getByRole("button", { name: after }).click();
  const group = page.getByRole("listitem").filter({ hasText: after }).first();
  await expect(group).toContainText(`when it led to https://${before}/`);
  await group.getByRole("button", { name: "Take down all" }).click();
  await page.getByLabel("Reason").fill("Phishing");
  await checkPage(page, "admin-takedown-group");
  await agree(page, "Take down");
  await expect(page.getByText("Taken down: 1 link blocked.")).toBeVisible();
  await expect.poll(() => statusOf(link.shortUrl)).toBe(403);
  for (const host of [before, after]) await owner.createLink({ url: `https://${host}/other` });

  await admin.open("/admin/audit");
  await expect(rowOf(page, link.shortUrl)).toContainText("Link taken down");
  await admin.open("/admin/review?view=takedowns");
  await page.getByRole("link", { name: `/${link.code}` }).click();
  await expect(page.getByRole("definition").filter({ hasText: name })).toBeVisible();
});

test("an entry on the block list refuses a link until it is removed", async ({ page, owner, admin }) => {
  const host = `${unique()}.example.org`;
  const attempt = (): Promise<unknown> =>
    owner.graphql(
      `mutation ($url: String!) { createLink(input: { url: $url }) { refusals: userErrors { code } } }`,
      {
        url: `https://www.${host}/`,
      },
    );
  const entry = page.getByLabel("Host or URL");

  await admin.open("/admin/lists");
  await entry.fill("not a host");
  await entry.press("Enter");
  await expect(page.getByText("The entry must be a host or a URL")).toBeVisible();
  await expect(entry).toHaveValue("not a host");
  await entry.fill(host);
  await page.getByLabel("Note").fill("Sends spam");
  await entry.press("Enter");
  await expect(rowOf(page, host)).toContainText("Sends spam");
  await checkPage(page, "admin-lists");
  await expect.poll(attempt).toEqual({ createLink: { refusals: [{ code: "URL_BLOCKED" }] } });

  await page.getByRole("button", { name: `Remove ${host}` }).click();
  await agree(page, "Remove");
  await expect(rowOf(page, host)).toHaveCount(0);
  await expect.poll(attempt).toEqual({ createLink: { refusals: [] } });
});

test("a user's plan is changed, and the user is suspended and reinstated", async ({ page, owner, admin }) => {
  const stored = (): Promise<unknown> =>
    admin.graphql(`query ($email: String) { allUsers(email: $email) { nodes { plan suspended } } }`, {
      email: owner.email,
    });
  await admin.open("/admin/users");
  await expect(page.getByRole("table")).toBeVisible();
  await checkPage(page, "admin-users");
  await page.getByRole("searchbox").fill(owner.email);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("row")).toHaveCount(2);

  await choose(page, `Actions for ${owner.email}`, "Change plan");
  await page.getByRole("combobox", { name: "Plan" }).selectOption("Premium");
  await agree(page, "Save");
  await expect(rowOf(page, owner.email)).toContainText("Premium");
  await choose(page, `Actions for ${owner.email}`, "Suspend");
  await agree(page, "Suspend");
  await expect(rowOf(page, owner.email)).toContainText("Suspended");
  expect(await stored()).toEqual({ allUsers: { nodes: [{ plan: "PREMIUM", suspended: true }] } });
  await choose(page, `Actions for ${owner.email}`, "Reinstate");
  await expect(rowOf(page, owner.email)).not.toContainText("Suspended");
});

test("a workspace gets a quota of its own, is suspended, and has a domain verified", async ({
  page,
  owner,
  admin,
}) => {
  const link = await owner.createLink({ url: "https://example.com/" });
  const row = rowOf(page, owner.workspaceId);
  const act = async (action: string): Promise<void> => {
    await row.getByRole("button").click();
    await page.getByRole("menuitem", { name: action }).click();
  };
  await admin.open("/admin/workspaces");
  await act("Change quota");
  await page.getByLabel("Links an hour").fill("0");
  await agree(page, "Save");
  await expect(page.getByText("A quota is at least 1 link an hour")).toBeVisible();
  await page.getByLabel("Links an hour").fill("250");
  await agree(page, "Save");
  await expect(row).toContainText("250 an hour");
  await expect
    .poll(() => owner.graphql(`{ quota { linksPerHour } }`))
    .toEqual({ quota: { linksPerHour: 250 } });

  const host = `${unique()}.example.com`;
  await owner.graphql(`mutation ($host: String!) { addDomain(host: $host) { userErrors { message } } }`, {
    host,
  });

  await act("Suspend");
  await agree(page, "Suspend");
  await expect.poll(() => statusOf(link.shortUrl)).toBe(403);
  await checkPage(page, "admin-workspaces");
  await act("Reinstate");
  await expect.poll(() => statusOf(link.shortUrl)).toBe(302);

  await admin.open("/admin/domains");
  await expect(rowOf(page, host)).toContainText("Pending");
  await expect(rowOf(page, host)).toContainText("Workspace My workspace");
  await checkPage(page, "admin-domains");
  await rowOf(page, host).getByRole("button", { name: "Mark verified" }).click();
  await agree(page, "Mark verified");
  await expect(rowOf(page, host)).toContainText("Verified");
});

test("a workspace's owner gets no admin page", async ({ page, owner }) => {
  for (const path of ["", "/review", "/lists", "/users", "/workspaces", "/domains", "/audit"]) {
    await owner.open(`/admin${path}`);
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("No access");
    await expect(page.locator('a[href*="/app/admin"]')).toHaveCount(0);
  }
});

test("an admin is told of a proxy that is not trusted", async ({ page, admin, owner }) => {
  const notice = page.locator(".notice").filter({ hasText: "HOPLINE_TRUSTED_PROXIES" });
  const answered = page.waitForResponse(
    (response) => response.request().postData()?.includes("UntrustedProxy") ?? false,
  );
  await admin.open("/admin");
  expect(await (await answered).json()).toMatchObject({ data: { untrustedProxySeenAt: null } });
  await expect(page.getByText("Failures on record")).toBeVisible();
  await expect(notice).toHaveCount(0);

  // The real notice would last a day and show in every later test, so the answer is played back.
  await page.route("**/graphql", (route) =>
    route.request().postData()?.includes("UntrustedProxy")
      ? route.fulfill({ json: { data: { untrustedProxySeenAt: new Date().toISOString() } } })
      : route.fallback(),
  );
  for (const path of ["/", "/admin"]) {
    await admin.open(path);
    await expect(notice).toContainText("all its visitors count as one");
  }
  await checkPage(page, "admin-proxy");

  await owner.open("/");
  await expect(page.getByText("No links yet")).toBeVisible();
  await expect(notice).toHaveCount(0);
});

import type { Page } from "@playwright/test";
import { choose, heading } from "./controls";
import { checkPage, expect, test, type Account } from "./fixture";

const password = "a long enough password";

function newEmail(): string {
  return `newcomer-${crypto.randomUUID().slice(0, 8)}@example.com`;
}

async function signIn(page: Page, account: Pick<Account, "email" | "password">): Promise<void> {
  await page.getByLabel("E-mail address").fill(account.email);
  await page.getByLabel("Password").fill(account.password);
  await page.getByLabel("Password").press("Enter");
}

async function rename(account: Account, name: string): Promise<void> {
  await account.graphql(
    "mutation ($name: String!) { renameWorkspace(name: $name) { userErrors { message } } }",
    { name },
  );
}

test("signing in returns to the page that was asked for, and a reload keeps the session", async ({
  page,
  context,
  owner,
}) => {
  await page.goto("/app/tags?from=mail");
  await expect(heading(page, "Sign in")).toBeVisible();
  await expect(page.getByRole("link", { name: "Shorten a link without an account" })).toBeVisible();

  await signIn(page, { email: owner.email, password: "not the password" });
  await expect(page.getByRole("alert")).toContainText(/password/i);
  await expect(page.getByLabel("E-mail address")).toHaveValue(owner.email);
  await checkPage(page, "sign-in");

  await signIn(page, owner);
  await expect(heading(page, "Tags")).toBeVisible();
  await expect(page).toHaveURL(`/app/tags?from=mail&workspace=${owner.workspaceId}`);

  expect(await context.cookies()).toMatchObject([
    { name: "hopline_refresh", httpOnly: true, sameSite: "Strict", path: "/graphql" },
  ]);
  const readable = await page.evaluate(() =>
    JSON.stringify([document.cookie, { ...localStorage }, { ...sessionStorage }]),
  );
  expect(readable).not.toMatch(/hopline_refresh|eyJ/);

  await page.reload();
  await expect(heading(page, "Tags")).toBeVisible();
});

for (const locks of [true, false]) {
  test(`tabs take turns to refresh ${locks ? "with" : "without"} Web Locks, and sign out together`, async ({
    page,
    context,
    owner,
  }) => {
    if (!locks) await context.addInitScript(() => Reflect.deleteProperty(Navigator.prototype, "locks"));
    const link = await owner.createLink({ url: "https://example.com/private" });
    await owner.open("/");
    const other = await context.newPage();

    // The first refresh is held until the second tab has started, and so wants one too.
    const started = Promise.all(
      [page, other].map((tab) => tab.waitForEvent("load").then(() => tab.locator("main").waitFor())),
    );
    await context.route("**/graphql", async (route) => {
      if (route.request().postData()?.includes("RefreshSession")) await started;
      await route.continue();
    });
    await Promise.all([page.reload(), other.goto("/app/")]);
    for (const tab of [page, other]) await expect(tab.getByText(link.code).first()).toBeVisible();
    expect(await page.evaluate(() => "locks" in navigator)).toBe(locks);

    await choose(other, /^Account/, "Sign out");
    for (const tab of [page, other]) {
      await expect(heading(tab, "Sign in")).toBeVisible();
      await expect(tab.getByText(link.code)).toHaveCount(0);
    }
    expect(await context.cookies()).toEqual([]);

    await signIn(other, owner);
    await expect(page.getByText(link.code).first()).toBeVisible();
  });
}

test("a refused access token is replaced, and an ended session leads to sign-in", async ({
  page,
  owner,
  allowConsoleError,
}) => {
  allowConsoleError(/status of 401/);
  await owner.createLink({ url: "https://example.com/", tags: ["spring"] });
  await owner.open("/account");
  await expect(page.getByRole("navigation", { name: "Main" })).toBeVisible();

  let stale: string | undefined;
  await page.route("**/graphql", (route) => {
    const headers = route.request().headers();
    stale ??= headers.authorization;
    const refused = stale && headers.authorization === stale;
    return route.continue(refused ? { headers: { ...headers, authorization: "Bearer stale" } } : {});
  });
  await page.getByRole("link", { name: "Tags" }).click();
  await expect(page.getByText("spring").first()).toBeVisible();

  await owner.graphql(
    "mutation ($old: String!, $new: String!) { changePassword(currentPassword: $old, newPassword: $new) { userErrors { message } } }",
    { old: owner.password, new: password },
  );
  await page.getByRole("link", { name: "Bundles" }).click();
  await expect(heading(page, "Sign in")).toBeVisible();
  await signIn(page, { email: owner.email, password });
  await expect(heading(page, "Bundles")).toBeVisible();
});

test("an unreachable server is not a sign-out, and a missing script is reported", async ({
  page,
  owner,
  allowConsoleError,
}) => {
  allowConsoleError(/net::ERR_FAILED/);
  await page.route("**/graphql", (route) => route.abort());
  await owner.open("/tags");
  await expect(page.getByRole("alert")).toContainText("Hopline cannot be reached");
  await checkPage(page, "unreachable");
  await page.unroute("**/graphql");
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(heading(page, "Tags")).toBeVisible();

  await page.route("**/BundlesPage*", (route) => route.abort());
  await page.getByRole("link", { name: "Bundles" }).click();
  await expect(page.getByRole("alert")).toContainText("script did not arrive");
  await page.unroute("**/BundlesPage*");
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(heading(page, "Bundles")).toBeVisible();
});

test("a newcomer joins by invitation, once, and sees only what the role allows", async ({ page, owner }) => {
  await rename(owner, "Spring team");
  const invitation = `/app/invite#${await owner.invitationToken("VIEWER")}`;
  await page.goto(invitation);
  await expect(heading(page, "Join Spring team")).toBeVisible();

  await page.getByLabel("E-mail address").fill(newEmail());
  await page.getByLabel("Password").fill("short");
  await page.getByRole("button", { name: "Create account and join" }).click();
  await expect(page.getByLabel("Password")).toHaveAttribute("aria-invalid", "true");
  await expect(page.getByLabel("Password")).toBeFocused();
  await checkPage(page, "invitation-accept");
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Create account and join" }).click();
  await expect(page.getByRole("button", { name: "Workspace: Spring team" })).toBeVisible();
  await expect(page.getByRole("link", { name: /^(Import|Admin)$/ })).toHaveCount(0);

  await page.goto("/app/settings/members");
  await expect(heading(page, "No access")).toBeVisible();
  await checkPage(page, "no-access");
  await page.goto(invitation);
  await expect(heading(page, "This invitation does not work")).toBeVisible();
});

test("a member accepts an invitation and switches between workspaces", async ({ page, owner }) => {
  await rename(owner, "First");
  const link = await owner.createLink({ url: "https://example.com/first" });
  const editor = await owner.invite("EDITOR");
  await editor.graphql("mutation { leaveWorkspace { userErrors { message } } }");

  await editor.open("/");
  await expect(heading(page, "You are in no workspace")).toBeVisible();
  await checkPage(page, "no-workspace");
  await page.getByLabel("Workspace name").fill("Second");
  await page.getByRole("button", { name: "Create workspace" }).click();
  await expect(page.getByRole("button", { name: "Workspace: Second" })).toBeVisible();
  await choose(page, /^Account/, "Sign out");
  await expect(heading(page, "Sign in")).toBeVisible();

  await page.goto(`/app/invite#${await owner.invitationToken("EDITOR")}`);
  await page.getByRole("button", { name: "Sign in to join" }).click();
  await signIn(page, editor);
  await page.getByRole("button", { name: "Join workspace" }).click();
  await expect(page.getByText(link.code).first()).toBeVisible();
  await page.reload();
  await expect(page.getByRole("button", { name: "Workspace: First" })).toBeVisible();

  await choose(page, /^Workspace/, "Second");
  await expect(page.getByRole("button", { name: "Workspace: Second" })).toBeVisible();
  await expect(page.getByText(link.code)).toHaveCount(0);

  await choose(page, /^Workspace/, "New workspace");
  await page.getByLabel("Workspace name").fill("Third");
  await checkPage(page, "new-workspace");
  await page.getByLabel("Workspace name").press("Enter");
  await page.getByRole("button", { name: "Workspace: Third" }).click();
  await expect(page.getByRole("menuitemradio")).toHaveText(["First", "Second", "Third"]);
  await checkPage(page, "workspace-menu");
});

test("a new account finds its way by keyboard, on a phone and in the dark", async ({ page }) => {
  await page.goto("/app/sign-up");
  await page.getByLabel("E-mail address").fill(newEmail());
  await page.getByLabel("Password").fill(password);
  await checkPage(page, "sign-up");
  await page.getByRole("button", { name: "Create account" }).click();
  await expect(heading(page, "Links")).toBeVisible();

  await page.goto("/app/nowhere");
  await expect(heading(page, "Page not found")).toBeVisible();
  await page.keyboard.press("Tab");
  await expect(page.getByRole("button", { name: "Skip to content" })).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("main")).toBeFocused();

  await page.getByRole("button", { name: /^Account/ }).press("ArrowDown");
  await expect(page.getByRole("menuitem", { name: "Your account" })).toBeFocused();
  for (const key of ["End", "ArrowUp", "Enter"]) await page.keyboard.press(key);
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
  await page.reload();
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");

  await page.setViewportSize({ width: 375, height: 740 });
  await page.getByRole("button", { name: "Open navigation" }).click();
  await checkPage(page, "drawer");
  await page.getByRole("dialog").getByRole("link", { name: "Tags" }).click();
  await expect(heading(page, "Tags")).toBeVisible();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expect(page.getByRole("main")).toBeFocused();
  await expect(page).toHaveTitle("Tags · Hopline");
});

test("a bad reset token is refused, and without mail the page says what to do", async ({ page }) => {
  await page.goto("/app/reset#not-a-token");
  await page.getByLabel("New password").fill(password);
  await page.getByRole("button", { name: "Change password" }).click();
  await expect(page.getByRole("alert")).toContainText(/link|token/i);
  await checkPage(page, "reset");

  await page.getByRole("link", { name: "Ask for a new link" }).click();
  await expect(page.getByText("hopline reset-password")).toBeVisible();
  await checkPage(page, "reset-request");
});

for (const when of ["on the next load", "in an open tab"]) {
  test(`a suspended user is signed out and told why, ${when}`, async ({
    page,
    context,
    owner,
    admin,
    stranger,
    allowConsoleError,
  }) => {
    allowConsoleError(/status of 403/);
    await owner.open("/account");
    await expect(heading(page, "Account")).toBeVisible();
    await admin.graphql(
      "mutation ($id: ID!) { setUserSuspended(userId: $id, suspended: true) { userErrors { message } } }",
      { id: owner.userId },
    );
    await expect.poll(() => owner.graphql("{ viewer { admin } }").catch(String)).toMatch(/suspended/);

    if (when === "in an open tab") await page.getByRole("link", { name: "Tags" }).click();
    else await page.reload();
    await expect(heading(page, "Sign in")).toBeVisible();
    await expect(page.getByText("This account is suspended.")).toBeVisible();
    expect(await context.cookies()).toEqual([]);
    await checkPage(page, "suspended");

    await signIn(page, stranger);
    await choose(page, /^Account/, "Sign out");
    await expect(heading(page, "Sign in")).toBeVisible();
    await expect(page.getByText("This account is suspended.")).toHaveCount(0);
  });
}

test("a user in no workspace keeps Account, and an admin keeps Admin", async ({ page, admin }) => {
  const successor = await admin.invite("OWNER");
  const token = await successor.invitationToken("OWNER");
  await admin.graphql("mutation { leaveWorkspace { userErrors { message } } }");
  try {
    await admin.open("/");
    await expect(heading(page, "You are in no workspace")).toBeVisible();
    await choose(page, /^Account/, "Your account");
    await expect(page.getByLabel("Current password")).toBeVisible();
    const navigation = page.getByRole("navigation", { name: "Main" });
    await expect(navigation.getByRole("link")).toHaveText(["API explorer", "Admin"]);
    await navigation.getByRole("link", { name: "Admin" }).click();
    await navigation.getByRole("link", { name: "Users" }).click();
    await expect(page.getByRole("row", { name: successor.email })).toBeVisible();
  } finally {
    // Other tests share the admin, and expect it in its workspace.
    await admin.graphql(
      "mutation ($token: String!) { acceptInvitation(token: $token) { userErrors { message } } }",
      { token },
    );
  }
});

test("creating a workspace is offered only to those who may", async ({ page, owner }) => {
  // Sign-up is open on the tests' server, so the answer of a closed one is played back.
  await page.route("**/graphql", async (route) => {
    if (!route.request().postData()?.includes("SessionViewer")) return route.fallback();
    const response = await route.fetch();
    const body = (await response.text()).replace('"canCreateWorkspace":true', '"canCreateWorkspace":false');
    return route.fulfill({ response, body });
  });
  const member = await owner.invite("VIEWER");
  await member.open("/");
  await page.getByRole("button", { name: /^Workspace/ }).click();
  await expect(page.getByRole("menu").locator("button")).toHaveText(["My workspace"]);

  await member.graphql("mutation { leaveWorkspace { userErrors { message } } }");
  await member.open("/");
  await expect(page.getByText("Ask an owner of one for an invitation.")).toBeVisible();
  await expect(page.getByRole("button", { name: /workspace/i })).toHaveCount(0);
});

import type { Page } from "@playwright/test";
import { button, choose, heading, row } from "./controls";
import { checkPage, expect, test } from "./fixture";
import { dashboardUrl } from "./fixture/installation";
import { runCommand, startInstallation } from "./fixture/server";
import { startProvider, type IdentityProvider } from "./provider";
import { appCode, enterCode, setUpSecondFactor } from "./secondFactor";

let provider: IdentityProvider;

// eslint-disable-next-line no-empty-pattern
test.use({ otherServers: ({}, use) => use([provider.issuer]) });
test.skip(Boolean(process.env.DASHBOARD_SERVER_URL), "These tests start installations of their own.");

/** Gives a group of tests a provider, and a Hopline that starts while that provider is still down. */
function withInstallation(settings: NodeJS.ProcessEnv): void {
  let stop: (() => Promise<void>) | undefined;
  test.beforeAll(async () => {
    provider = await startProvider();
    stop = await startInstallation({ ...provider.settings, HOPLINE_OIDC_WORKSPACE: "default", ...settings });
    await provider.serve(dashboardUrl());
  });
  test.afterAll(async () => {
    await stop?.();
    await provider[Symbol.asyncDispose]();
  });
}

function newEmail(name: string, domain: string): string {
  return `${name}-${crypto.randomUUID().slice(0, 8)}@${domain}`;
}

async function startSignOn(page: Page): Promise<void> {
  await page.getByRole("link", { name: "Continue with single sign-on" }).click();
}

async function logInAtProvider(page: Page, email: string): Promise<void> {
  await page.getByLabel("Who are you?").fill(email);
  expect(new URL(page.url()).origin).toBe(provider.issuer);
  await button(page, "Log in").click();
}

async function signOn(page: Page, route: string, email: string): Promise<void> {
  await page.goto(`/app${route}`);
  await startSignOn(page);
  await logInAtProvider(page, email);
}

async function signOut(page: Page): Promise<void> {
  await choose(page, /^Account/, "Sign out");
  await expect(heading(page, "Sign in")).toBeVisible();
}

async function expectRefusal(page: Page, cause: string): Promise<void> {
  await expect(heading(page, "Single sign-on did not work")).toBeVisible();
  await expect(page.getByRole("main")).toContainText(cause);
  await page.getByRole("link", { name: "Back to Hopline" }).click();
  await expect(heading(page, "Sign in")).toBeVisible();
}

test.describe("beside passwords", () => {
  withInstallation({ HOPLINE_OIDC_DOMAINS: "corp.example", HOPLINE_OIDC_ROLE: "editor" });

  test("someone in the domain is admitted, and is back in one click once the session has ended", async ({
    page,
    context,
    admin,
  }) => {
    const email = newEmail("admitted", "corp.example");
    await page.goto("/app/tags?from=mail");
    await expect(page.getByLabel("Password")).toBeVisible();
    await checkPage(page, "sign-in-sso");
    await startSignOn(page);
    await logInAtProvider(page, email);
    await expect(page).toHaveURL(`/app/tags?from=mail&workspace=${admin.workspaceId}`);
    await expect(heading(page, "Tags")).toBeVisible();
    const { members } = await admin.graphql("{ members { nodes { email role } } }");
    expect(members.nodes).toContainEqual({ email, role: "EDITOR" });

    await choose(page, /^Account/, "Your account");
    await expect(row(page, "This one")).toContainText("Single sign-on");
    await expect(row(page, "This one")).toContainText("in 1 day");
    await expect(page.getByText("It is your only way to sign in")).toBeVisible();
    await expect(page.getByLabel(/password/i)).toHaveCount(0);
    await checkPage(page, "account-sso");

    // The browser drops the cookie when the day is over, and the provider still knows the user.
    await context.clearCookies({ name: "hopline_refresh" });
    const links = `/app/?workspace=${admin.workspaceId}&tag=spring+sale`;
    await page.goto(links);
    await startSignOn(page);
    await expect(button(page, "Remove filter Tag: spring sale")).toBeVisible();
    await expect(page).toHaveURL(links);
  });

  test("a stranger is refused, and gets no account", async ({ page, admin, allowConsoleError }) => {
    allowConsoleError(/status of 403/);
    const email = newEmail("stranger", "elsewhere.example");
    await signOn(page, "/", email);
    await expectRefusal(page, "You have no account here");
    const found = await admin.graphql("query ($email: String) { allUsers(email: $email) { nodes { id } } }", {
      email,
    });
    expect(found.allUsers.nodes).toEqual([]);
  });

  test("an invitation lets in its own address, and no other", async ({
    page,
    context,
    owner,
    allowConsoleError,
  }) => {
    allowConsoleError(/status of 400/);
    const email = newEmail("guest", "elsewhere.example");
    const { createInvitation } = await owner.graphql(
      "mutation ($email: String) { createInvitation(role: VIEWER, email: $email) { url } }",
      { email },
    );
    const invitation = `/app/invite${new URL(createInvitation.url).hash}`;

    await page.goto(invitation);
    await expect(page.getByText(`This invitation is only for ${email}.`)).toBeVisible();
    await checkPage(page, "invitation-sso");
    await button(page, "Join with single sign-on").click();
    await logInAtProvider(page, newEmail("other", "elsewhere.example"));
    await expectRefusal(page, `That invitation is for ${email}`);

    await context.clearCookies();
    await page.goto(invitation);
    await button(page, "Join with single sign-on").click();
    await logInAtProvider(page, email);
    await expect(page).toHaveURL(`/app/?workspace=${owner.workspaceId}`);
    const { members } = await owner.graphql("{ members { nodes { email role } } }");
    expect(members.nodes).toContainEqual({ email, role: "VIEWER" });
  });

  test("an invitation leads someone who has an account to its own workspace", async ({ page, owner }) => {
    await signOn(page, "/", newEmail("known", "corp.example"));
    await signOut(page);
    await page.goto(`/app/invite#${await owner.invitationToken("EDITOR")}`);
    await button(page, "Join with single sign-on").click();
    await expect(page).toHaveURL(`/app/?workspace=${owner.workspaceId}`);
    await expect(page.getByText("No links yet")).toBeVisible();
  });

  test("an account is connected by its owner, and not by a matching address", async ({
    page,
    owner,
    allowConsoleError,
  }) => {
    allowConsoleError(/status of 403/);
    const email = newEmail("owner", "corp.example");
    await owner.graphql(
      "mutation ($email: String!) { changeEmail(email: $email) { userErrors { message } } }",
      { email },
    );
    const signInWithPassword = async (): Promise<void> => {
      await page.getByLabel("E-mail address").fill(email);
      await page.getByLabel("Password").fill(owner.password);
      await button(page, "Sign in").click();
      await choose(page, /^Account/, "Your account");
    };
    await signOn(page, "/", email);
    await expectRefusal(page, "is not connected to you");

    await signInWithPassword();
    await button(page, "Connect single sign-on").click();
    await page.getByLabel("Your password").fill(owner.password);
    await checkPage(page, "connect-sso");
    await button(page, "Continue").click();
    await expect(page.getByText("Connected", { exact: true })).toBeVisible();
    await expect(heading(page, "Account")).toBeVisible();

    await signOut(page);
    await startSignOn(page);
    await expect(page).toHaveURL(`/app/?workspace=${owner.workspaceId}`);

    await signOut(page);
    await signInWithPassword();
    await button(page, "Disconnect single sign-on").click();
    await button(page, "Disconnect").click();
    await expect(page.getByText("Not connected")).toBeVisible();
    await signOut(page);
    await startSignOn(page);
    await expectRefusal(page, "is not connected to you");
  });

  test("a second factor is asked for after the provider", async ({ page, context }) => {
    await signOn(page, "/account", newEmail("careful", "corp.example"));
    const { secret } = await setUpSecondFactor(page);
    await signOut(page);

    await page.goto("/app/tags");
    await startSignOn(page);
    await expect(page.getByLabel("Code")).toBeFocused();
    expect((await context.cookies()).map(({ name }) => name)).not.toContain("hopline_refresh");
    await enterCode(page, "not a code");
    await expect(page.getByRole("alert")).toContainText("That code is wrong");
    await checkPage(page, "finish-sign-in");
    await enterCode(page, appCode(secret, 1));
    await expect(heading(page, "Tags")).toBeVisible();
    await page.reload();
    await expect(heading(page, "Tags")).toBeVisible();
  });

  test("the callback's URL does not work again", async ({ page, allowConsoleError }) => {
    allowConsoleError(/status of 40[01]/);
    const callback = page.waitForRequest(/\/-\/sso\/callback\?/);
    await signOn(page, "/", newEmail("replay", "corp.example"));
    await signOut(page);
    await page.goto((await callback).url());
    await expectRefusal(page, "This sign-in did not begin in this browser");
  });
});

test.describe("with passwords off", () => {
  withInstallation({ HOPLINE_PASSWORDS: "false", HOPLINE_OIDC_GROUPS: "staff" });

  test("no page takes a password, and only the group is admitted", async ({
    page,
    context,
    allowConsoleError,
  }) => {
    allowConsoleError(/status of 403/);
    for (const route of ["/sign-in", "/sign-up", "/reset", "/reset#token"]) {
      await page.goto(`/app${route}`);
      await expect(page.getByText(/with single sign-on/)).toBeVisible();
      await expect(page.locator("input")).toHaveCount(0);
      await expect(page.getByRole("link", { name: /Create an account|Forgotten/ })).toHaveCount(0);
    }
    await signOn(page, "/", newEmail("visitor", "corp.example"));
    await expectRefusal(page, "You have no account here");
    await checkPage(page, "sign-in-sso-only");

    await context.clearCookies();
    await signOn(page, "/", newEmail("staff", "corp.example"));
    await expect(heading(page, "Links")).toBeVisible();
  });

  test("the operator's link signs in once, and does not bypass a second factor", async ({ page }) => {
    async function newLink(): Promise<string> {
      return (
        /\/app\/finish-sign-in#\S+/.exec(await runCommand("sign-in-link", "admin@example.com"))?.[0] ?? ""
      );
    }
    const first = await newLink();
    await page.goto(first);
    await button(page, "Sign in").click();
    await choose(page, /^Account/, "Your account");
    await expect(row(page, "This one")).toContainText("Sign-in link");
    await expect(page.getByLabel(/password/i)).toHaveCount(0);
    const { codes } = await setUpSecondFactor(page);
    await signOut(page);

    await page.goto(first);
    await button(page, "Sign in").click();
    await expect(page.getByRole("alert")).toContainText("already finished");

    await page.goto(await newLink());
    await expect(page.getByRole("alert")).toHaveCount(0);
    await button(page, "Sign in").click();
    await enterCode(page, codes[0]);
    await expect(page.getByRole("link", { name: "Admin" })).toBeVisible();
  });
});

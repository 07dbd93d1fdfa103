import { text } from "node:stream/consumers";
import type { Page } from "@playwright/test";
import { button, choose, heading, row } from "./controls";
import { checkPage, expect, test } from "./fixture";
import { Account } from "./fixture/account";
import { finish } from "./linkList";
import { appCode, enterCode, setUpSecondFactor, takeRecoveryCodes } from "./secondFactor";

// Headless Chromium's own name is a bot's.
test.use({ userAgent: "Mozilla/5.0 (X11; Linux x86_64; rv:130.0) Gecko/20100101 Firefox/130.0" });

async function signInAgain(page: Page, account: Account): Promise<void> {
  await choose(page, /^Account/, "Sign out");
  await expect(page.getByLabel("E-mail address")).toBeFocused();
  await page.getByLabel("E-mail address").fill(account.email);
  await page.getByLabel("Password").fill(account.password);
  await button(page, "Sign in").click();
}

test("without mail, an address changes at once", async ({ page, owner, stranger }) => {
  const dialog = page.getByRole("dialog");
  await owner.open("/account");
  await button(page, "Change e-mail address").click();
  await dialog.getByLabel("New address").fill(stranger.email);
  await dialog.getByLabel("Your password").fill("not the password");
  await button(dialog, "Change address").click();
  await expect(dialog.getByLabel("Your password")).toHaveAttribute("aria-invalid", "true");
  await dialog.getByLabel("Your password").fill(owner.password);
  await button(dialog, "Change address").click();
  await expect(dialog.getByRole("alert")).toContainText("Another account has that e-mail address");
  await checkPage(page, "change-email");

  await dialog.getByLabel("New address").fill(`new-${owner.email}`);
  await finish(page, "Change address");
  await expect(button(page, `Account: new-${owner.email}`)).toBeVisible();
});

test("a second factor is set up, asked for, given new recovery codes and removed", async ({
  page,
  owner,
}) => {
  await owner.open("/account");
  await button(page, "Set up a second factor").click();
  await button(page, "Continue").click();
  await expect(page.getByRole("img", { name: /^QR code/ })).toHaveJSProperty("naturalWidth", 256);
  const secret = await page.getByRole("textbox", { name: "Secret" }).inputValue();
  await enterCode(page, appCode(secret, 10));
  await expect(page.getByRole("alert")).toContainText("not the code");
  await checkPage(page, "second-factor");
  await enterCode(page, appCode(secret));

  const saving = page.waitForEvent("download");
  await button(page, "Download").click();
  const saved = await text(await (await saving).createReadStream());
  await checkPage(page, "recovery-codes");
  await button(page, "Copy the codes").click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(saved);
  const codes = await takeRecoveryCodes(page);
  expect(saved.trim().split("\n")).toEqual(codes);

  await signInAgain(page, owner);
  await expect(page.getByLabel("Code")).toBeFocused();
  await expect(page.getByRole("alert")).toHaveCount(0);
  await checkPage(page, "sign-in-code");
  await enterCode(page, codes[0]);
  await choose(page, /^Account/, "Your account");
  await expect(page.getByText("You have 9 recovery codes left.")).toBeVisible();
  await checkPage(page, "account-factor");

  await button(page, "Replace recovery codes").click();
  await enterCode(page, appCode(secret, 1));
  const newCodes = await takeRecoveryCodes(page);
  await expect(page.getByText("You have 10 recovery codes left.")).toBeVisible();

  await button(page, "Remove second factor").click();
  await enterCode(page, codes[1]);
  await expect(page.getByRole("alert")).toContainText("That code is wrong");
  await enterCode(page, newCodes[0]);
  await expect(button(page, "Set up a second factor")).toBeVisible();
  await signInAgain(page, owner);
  await expect(heading(page, "Links")).toBeVisible();
});

test("a workspace requires a second factor, and leads a member to set one up", async ({ page, owner }) => {
  const member = await owner.invite("EDITOR");
  await owner.open("/settings");
  await page.getByRole("link", { name: "set up your own" }).click();
  await setUpSecondFactor(page);
  await page.getByRole("link", { name: "Settings" }).click();
  await button(page, "Require a second factor").click();
  await finish(page, "Require");
  await expect(button(page, "Stop requiring it")).toBeVisible();
  await checkPage(page, "workspace-factor");
  await page.getByRole("link", { name: "See who has one" }).click();
  await expect(row(page, member.email)).toContainText("Missing");
  await expect(row(page, owner.email).getByText("On", { exact: true })).toBeVisible();
  await checkPage(page, "members-factor");
  await page.getByRole("link", { name: "Audit log" }).click();
  await expect(row(page, "Second factor required")).toContainText(owner.email);

  await member.open("/");
  await expect(heading(page, "Second factor needed")).toBeVisible();
  await checkPage(page, "factor-needed");
  await page.getByRole("link", { name: "Set one up" }).click();
  await setUpSecondFactor(page);
  await page.getByRole("link", { name: "Links", exact: true }).click();
  await expect(page.getByText("No links yet")).toBeVisible();
});

test("a user ends one session, and then all the others", async ({ page, scene, owner }) => {
  const newest = await Account.signIn(scene, owner.email, owner.password);
  const ask = (account: Account): Promise<unknown> => account.graphql("{ viewer { admin } }").catch(String);
  const sessions = page.getByRole("table", { name: "Sessions" }).locator("tbody tr");
  await owner.open("/account");
  await expect(sessions).toHaveCount(3);

  await button(sessions.nth(1), /^End the session/).click();
  await expect(sessions).toHaveCount(2);
  await expect.poll(() => ask(newest)).toContain("UNAUTHENTICATED");
  expect(await ask(owner)).toEqual({ viewer: { admin: false } });

  await button(page, "End all other sessions").click();
  await expect(sessions).toHaveText([/Firefox on Linux.*This one/]);
  await expect.poll(() => ask(owner)).toContain("UNAUTHENTICATED");
  await page.reload();
  await expect(heading(page, "Account")).toBeVisible();
});

test("a last owner is told what to do first, and another member deletes their account", async ({
  page,
  context,
  owner,
  admin,
}) => {
  const member = await owner.invite("EDITOR");
  const dialog = page.getByRole("dialog");
  await owner.open("/account");
  await button(page, "Delete account").click();
  await expect(dialog).toContainText("for 30 days");
  await dialog.getByLabel("Erase it now").check();
  await button(dialog, "Delete and erase").click();
  await expect(dialog.getByRole("alert")).toContainText("You are the last owner of");
  await checkPage(page, "delete-account");

  await member.open("/account");
  await button(page, "Delete account").click();
  await button(dialog, "Delete account").click();
  await expect(heading(page, "Sign in")).toBeVisible();
  await expect(page.getByText("Your account is deleted")).toBeVisible();
  expect(await context.cookies()).toEqual([]);

  await owner.open("/settings/members");
  await expect(row(page, member.email)).toContainText("Account deleted");
  await admin.open(`/admin/users?email=${member.email}`);
  await expect(row(page, member.email)).toContainText("Will be erased on");
  await choose(page, `Actions for ${member.email}`, "Recover");
  await expect(row(page, member.email)).not.toContainText("Deleted");

  await member.open("/account");
  await button(page, "Delete account").click();
  await dialog.getByLabel("Erase it now").check();
  await button(dialog, "Delete and erase").click();
  await expect(page.getByText("Your account is being erased")).toBeVisible();
  const recover = "mutation ($id: ID!) { recoverUser(id: $id) { userErrors { message } } }";
  await expect(admin.graphql(recover, { id: member.userId })).rejects.toThrow(/being erased|no such user/i);
});

test("an editor makes a key, can revoke it as a viewer, and is shown as its maker", async ({
  page,
  owner,
}) => {
  const editor = await owner.invite("EDITOR");
  await owner.graphql(
    'mutation { createApiKey(input: { name: "Payroll", scopes: [MANAGE] }) { userErrors { message } } }',
  );
  const dialog = page.getByRole("dialog");
  await editor.open("/settings");
  await page.getByRole("link", { name: "API keys" }).click();
  await expect(page.getByText("No API keys yet")).toBeVisible();
  await button(page, "Create key").click();
  await expect(dialog.getByRole("checkbox")).toHaveCount(4);
  await expect(dialog.getByLabel(/Manage|Record conversions/)).toHaveCount(0);
  await dialog.getByLabel("Name").fill("Script");
  await button(dialog, "Create key").click();
  await finish(page, "Done");

  await owner.graphql(
    "mutation ($id: ID!) { setMemberRole(userId: $id, role: VIEWER) { userErrors { message } } }",
    { id: editor.userId },
  );
  await page.reload();
  await expect(row(page, "Script")).toBeVisible();
  await expect(button(page, "Create key")).toHaveCount(0);
  await button(page, "Revoke Script").click();
  await finish(page, "Revoke");
  await expect(row(page, "Script")).toContainText("Revoked");

  await owner.open("/settings/keys");
  await expect(row(page, "Script")).toContainText(editor.email);
  await expect(row(page, "Payroll")).toContainText(owner.email);
  await checkPage(page, "keys-makers");
});

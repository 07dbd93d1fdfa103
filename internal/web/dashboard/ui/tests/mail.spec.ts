import { button, heading, row } from "./controls";
import { checkPage, expect, test } from "./fixture";
import { startInstallation } from "./fixture/server";
import { startMailServer, type MailServer } from "./listeners";

let mail: MailServer;
let stop: (() => Promise<void>) | undefined;

test.skip(Boolean(process.env.DASHBOARD_SERVER_URL), "These tests start an installation of their own.");

test.beforeAll(async () => {
  mail = await startMailServer();
  stop = await startInstallation({ HOPLINE_SMTP_URL: mail.url, HOPLINE_MAIL_FROM: "links@example.com" });
});

test.afterAll(async () => {
  await stop?.();
  await mail[Symbol.asyncDispose]();
});

test("an invitation is mailed, and its link is not shown", async ({ page, owner }) => {
  const email = "invited@example.com";
  await owner.open("/settings/members");
  await button(page, "Invite someone").click();
  await page.getByLabel("E-mail address").fill(email);
  await checkPage(page, "invite-by-mail");
  await button(page, "Send invitation").click();
  await expect(row(page, email)).toContainText("Editor");
  await expect(page.getByRole("dialog")).toHaveCount(0);

  await page.goto(mail.linkFor(email));
  await button(page, "Join workspace").click();
  await expect(page.getByRole("alert")).toContainText(`That invitation is for ${email}`);
  await button(page, "Sign out").click();
  await expect(page.getByLabel("E-mail address")).toHaveValue(email);
  await page.getByLabel("Password").fill("a long enough password");
  await button(page, "Create account and join").click();
  await expect(page).toHaveURL(`/app/?workspace=${owner.workspaceId}`);
});

test("a new address counts once its mailed link is used", async ({ page, owner }) => {
  const email = "moved@example.com";
  await owner.open("/account");
  await button(page, "Change e-mail address").click();
  await page.getByLabel("New address").fill(email);
  await button(page, "Send a confirmation link").click();
  await expect(page.getByText(`open the link that went to ${email}`)).toBeVisible();

  await page.goto(mail.linkFor(email));
  await expect(heading(page, "Confirm your new address")).toBeVisible();
  await checkPage(page, "confirm-email");
  expect((await owner.graphql("{ viewer { user { email } } }")).viewer.user.email).toBe(owner.email);
  await button(page, "Confirm address").click();
  await page.getByRole("link", { name: "Go to your account" }).click();
  await expect(page.getByRole("main")).toContainText(email);

  await page.goBack();
  await button(page, "Confirm address").click();
  await expect(page.getByRole("alert")).toContainText("That link is used");
});

import type { Page } from "@playwright/test";
import { button, choose } from "./controls";
import { checkPage, expect, test } from "./fixture";
import { startNameServer, startReceiver } from "./listeners";

async function takeSecret(page: Page, label: string): Promise<string> {
  const secret = await page.getByRole("textbox", { name: label }).inputValue();
  await button(page, "Done").click();
  return secret;
}

test("a key works with its scopes until it is revoked", async ({ page, owner, request }) => {
  const link = await owner.createLink({ url: "https://example.com/keyed" });
  const dialog = page.getByRole("dialog");
  await owner.open("/settings/keys");
  await expect(page.getByText("No API keys yet")).toBeVisible();
  await checkPage(page, "keys-empty");

  await button(page, "Create key").click();
  await dialog.getByLabel("Name").fill("Reports");
  await dialog.getByLabel("Read links").uncheck();
  await dialog.getByLabel("Create links").uncheck();
  await button(dialog, "Create key").click();
  await expect(dialog.getByText("A key needs at least one scope.")).toBeVisible();
  await dialog.getByLabel("Read links").check();
  await dialog.getByLabel("Expires").selectOption("date");
  await dialog.getByLabel("Last day").fill("2099-06-15");
  await checkPage(page, "key-new");
  await button(dialog, "Create key").click();
  const secret = await takeSecret(page, "API key");

  const address = `${new URL(page.url()).origin}/api/v1/links/${link.code}`;
  const headers = { Authorization: `Bearer ${secret}` };
  expect(await (await request.get(address, { headers })).json()).toMatchObject({ code: link.code });
  expect((await request.delete(address, { headers })).status()).toBe(403);
  const row = page.getByRole("row", { name: /Reports/ });
  await expect(row).toContainText("2099");
  await expect(page.locator("body")).not.toContainText(secret);
  await checkPage(page, "keys");

  await button(page, "Revoke Reports").click();
  await button(dialog, "Revoke").click();
  await expect(row).toContainText("Revoked");
  await expect.poll(async () => (await request.get(address, { headers })).status()).toBe(401);

  await owner.open("/settings/audit");
  await expect(page.getByRole("row", { name: /API key revoked/ })).toContainText(owner.email);
  await checkPage(page, "audit");
});

test("an owner invites, changes a role and removes a member", async ({ page, owner }) => {
  const member = await owner.invite("VIEWER");
  const dialog = page.getByRole("dialog");
  await owner.open("/settings/members");

  await button(page, "Invite someone").click();
  await dialog.getByRole("radio", { name: /^Owner/ }).check();
  await button(dialog, "Create invitation link").click();
  await expect(dialog.getByRole("textbox", { name: "Invitation link" })).toBeVisible();
  await checkPage(page, "invitation");
  const token = new URL(await takeSecret(page, "Invitation link")).hash.slice(1);
  const offer = (): Promise<unknown> =>
    owner.graphql("query($token: String!) { invitation(token: $token) { role } }", { token });
  expect(await offer()).toEqual({ invitation: { role: "OWNER" } });

  await choose(page, `Actions for ${member.email}`, "Change role");
  await dialog.getByRole("radio", { name: /^Editor/ }).check();
  await button(dialog, "Change role").click();
  const row = page.getByRole("row").filter({ hasText: member.email });
  await expect(row).toContainText("Editor");
  expect(await owner.graphql("{ members { nodes { email role } } }")).toMatchObject({
    members: { nodes: [{ email: member.email, role: "EDITOR" }, { role: "OWNER" }] },
  });
  await checkPage(page, "members");

  await choose(page, `Actions for ${owner.email}`, "Change role");
  await dialog.getByRole("radio", { name: /^Viewer/ }).check();
  await button(dialog, "Change role").click();
  await expect(dialog.locator(".notice-danger")).toContainText("owner");
  await checkPage(page, "role");
  await button(dialog, "Cancel").click();

  await button(page, "Revoke").click();
  await button(dialog, "Revoke").click();
  await expect(page.getByText("No open invitations")).toBeVisible();
  expect(await offer()).toEqual({ invitation: null });

  await choose(page, `Actions for ${member.email}`, "Remove");
  await button(dialog, "Remove").click();
  await expect(row).toHaveCount(0);
  expect(await owner.graphql("{ members { nodes { email } } }")).toEqual({
    members: { nodes: [{ email: owner.email }] },
  });
});

test("removing a member lists their keys and webhooks, which an owner can take over", async ({
  page,
  owner,
}) => {
  await using receiver = await startReceiver();
  const member = await owner.invite("OWNER");
  const [kept, left] = [`${receiver.url}?kept`, `${receiver.url}?left`];
  await member.graphql(
    `mutation ($kept: String!, $left: String!) {
      createApiKey(input: { name: "Payroll", scopes: [READ_LINKS] }) { userErrors { message } }
      kept: createWebhook(input: { url: $kept, events: [LINK_BROKEN] }) { userErrors { message } }
      left: createWebhook(input: { url: $left, events: [LINK_CREATED] }) { userErrors { message } }
    }`,
    { kept, left },
  );
  const dialog = page.getByRole("dialog");
  await owner.open("/settings/members");
  await choose(page, `Actions for ${member.email}`, "Remove");
  await expect(dialog.getByRole("list", { name: "API keys" })).toContainText("Payroll");
  const webhooks = dialog.getByRole("list", { name: "Webhooks" }).getByRole("listitem");
  await expect(webhooks).toHaveCount(2);
  await checkPage(page, "member-removal");
  await button(dialog, `Take over ${kept}`).click();
  await expect(webhooks).toHaveCount(1);
  await button(dialog, "Remove").click();
  await expect(page.getByText("Member removed")).toBeVisible();
  await owner.createLink({ url: "https://example.com/" });

  await owner.open("/settings/webhooks");
  await expect(page.getByRole("row").filter({ hasText: kept })).toContainText("Enabled");
  await page.getByRole("link", { name: left }).click();
  await expect(page.getByText("its maker no longer manages this workspace")).toBeVisible();
  await checkPage(page, "webhook-stopped");
  await button(page, `Take over ${left}`).click();
  await expect(page.getByText("Enabled", { exact: true })).toBeVisible();
  await expect
    .poll(async () => {
      await button(page, "Refresh the deliveries").click();
      return page.getByRole("row", { name: /link\.created/ }).allTextContents();
    })
    .toEqual([expect.stringContaining("Delivered")]);
});

test("an owner renames the workspace and the account, and changes the password", async ({ page, owner }) => {
  await owner.open("/settings");
  await page.getByLabel("Workspace name").fill("Field team");
  await button(page, "Save name").click();
  await expect(page.getByText("Field team").filter({ visible: true })).toBeVisible();
  await checkPage(page, "workspace");

  await owner.open("/account");
  await page.getByLabel("Your name").fill("Team lead");
  await button(page, "Save name").click();
  await expect
    .poll(() => owner.graphql("{ viewer { user { name } } }"))
    .toEqual({ viewer: { user: { name: "Team lead" } } });

  const password = "a longer pass phrase";
  await page.getByLabel("Current password").fill("not the password");
  await page.getByLabel("New password", { exact: true }).fill(password);
  await page.getByLabel("Repeat the new password").fill(password);
  await button(page, "Change password").click();
  await expect(page.getByText("That is not the current password.")).toBeVisible();
  await checkPage(page, "account");
  await page.getByLabel("Current password").fill(owner.password);
  await button(page, "Change password").click();
  await expect(page.getByText("Password changed")).toBeVisible();

  const query = "mutation($input: SignInInput!) { signIn(input: $input) { userErrors { message } } }";
  const answer = await page.request.post(`${new URL(page.url()).origin}/graphql`, {
    data: { query, variables: { input: { email: owner.email, password } } },
  });
  expect(await answer.json()).toMatchObject({ data: { signIn: { userErrors: [] } } });
});

test("a viewer cannot rename the workspace, but can leave it", async ({ page, owner }) => {
  const viewer = await owner.invite("VIEWER");
  await viewer.open("/settings");
  await expect(page.getByText("Only an owner can change this.")).toBeVisible();
  await expect(page.getByRole("heading", { name: "Details" })).toBeVisible();
  await expect(page.getByLabel("Workspace name")).toHaveCount(0);
  await expect(page.getByRole("heading", { name: "Quota" })).toHaveCount(0);

  await button(page, "Leave workspace").click();
  await button(page.getByRole("dialog"), "Leave").click();
  await expect(page.getByText(/You have left/)).toBeVisible();
  expect(await owner.graphql("{ members { nodes { email } } }")).toEqual({
    members: { nodes: [{ email: owner.email }] },
  });
});

test("a domain is verified by its TXT record, given redirects and removed", async ({ page, owner }) => {
  await using dns = await startNameServer();
  const host = `go-${Date.now()}.example.com`;
  const dialog = page.getByRole("dialog");
  await owner.open("/settings/domains");
  await expect(page.getByText("No domains yet")).toBeVisible();
  await checkPage(page, "domains-empty");

  await button(page, "Add domain").click();
  await dialog.getByLabel("Host").fill("*.example.com");
  await button(dialog, "Add domain").click();
  await expect(dialog.getByLabel("Host")).toHaveAttribute("aria-invalid", "true");
  await dialog.getByLabel("Host").fill(host);
  await button(dialog, "Add domain").click();
  await expect(page.getByText(`There is no TXT record at _hopline.${host}`)).toBeVisible();
  await checkPage(page, "domain-pending");

  dns.publish(await page.getByText(/^hopline-verification=/).innerText());
  await button(page, "Check again").click();
  await expect(page.getByText("Verified", { exact: true })).toBeVisible();

  await choose(page, `Actions for ${host}`, "Redirects and app files");
  await dialog.getByLabel("Root redirect").fill("https://example.org/home");
  await dialog.getByLabel("Android app file").fill("{}");
  await button(dialog, "Save").click();
  await expect(dialog.getByLabel("Android app file")).toHaveAttribute("aria-invalid", "true");
  await checkPage(page, "domain-edit");
  await dialog.getByLabel("Android app file").fill("[]");
  await button(dialog, "Save").click();
  await expect(page.getByText("https://example.org/home")).toBeVisible();
  expect(await owner.graphql("{ domains { nodes { rootUrl notFoundUrl assetLinks } } }")).toEqual({
    domains: { nodes: [{ rootUrl: "https://example.org/home", notFoundUrl: null, assetLinks: "[]" }] },
  });
  await checkPage(page, "domain-verified");

  await choose(page, `Actions for ${host}`, "Remove");
  await button(dialog, "Remove").click();
  await expect(page.getByText("No domains yet")).toBeVisible();
});

test("a webhook's test delivery is logged, and replayed under a rotated secret", async ({ page, owner }) => {
  await using receiver = await startReceiver();
  const dialog = page.getByRole("dialog");
  await owner.open("/settings/webhooks");
  await expect(page.getByText("No webhooks yet")).toBeVisible();
  await checkPage(page, "webhooks-empty");

  await button(page, "Add webhook").click();
  await dialog.getByLabel("URL").fill(receiver.url);
  await dialog.getByLabel("link.created").check();
  await dialog.getByLabel("link.recovered").check();
  await dialog.getByLabel("Only links with this tag").fill("orders");
  await checkPage(page, "webhook-new");
  await button(dialog, "Add webhook").click();
  const first = await takeSecret(page, "Signing secret");
  await expect(page.getByRole("link", { name: receiver.url })).toBeVisible();
  expect(await owner.graphql("{ webhooks { nodes { events tag } } }")).toEqual({
    webhooks: { nodes: [{ events: ["LINK_CREATED", "LINK_RECOVERED"], tag: "orders" }] },
  });
  await checkPage(page, "webhooks");
  await page.getByRole("link", { name: receiver.url }).click();

  receiver.answerWith(500);
  await button(page, "Send test event").click();
  const row = page.getByRole("row", { name: /webhook\.test/ });
  await expect(row).toContainText("HTTP 500");
  await expect(row).toContainText("Failed");
  expect(receiver.signedWith(first)).toEqual([true]);
  await checkPage(page, "webhook");

  await choose(page, "More actions", "Rotate secret");
  await dialog.getByLabel("The old secret stops signing").selectOption("0");
  await button(dialog, "Rotate secret").click();
  const second = await takeSecret(page, "Signing secret");

  receiver.answerWith(204);
  await button(row, "Details").click();
  await expect(dialog).toContainText('"type": "webhook.test"');
  await button(dialog, "Replay").click();
  await expect(dialog.getByText("HTTP 204")).toBeVisible();
  expect(receiver.signedWith(second)).toEqual([false, true]);
  await checkPage(page, "delivery");
  await button(dialog, "Close").click();
  await expect(row).toContainText("Delivered");

  await button(page, "Edit").click();
  await dialog.getByLabel("link.deleted").check();
  await button(dialog, "Save").click();
  await expect(page.getByText("link.created, link.deleted")).toBeVisible();
  await choose(page, "More actions", "Disable");
  await button(dialog, "Disable").click();
  await expect(button(page, "Send test event")).toBeDisabled();
  await choose(page, "More actions", "Delete");
  await button(dialog, "Delete").click();
  await expect(page.getByText("No webhooks yet")).toBeVisible();
});

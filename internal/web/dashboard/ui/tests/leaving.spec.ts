import type { Page } from "@playwright/test";
import { button, choose, heading, row } from "./controls";
import { checkPage, expect, test, type Account } from "./fixture";
import { finish, rowsOf } from "./linkList";

function newName(): string {
  return `Team ${crypto.randomUUID().slice(0, 8)}`;
}

async function createWorkspace(account: Account): Promise<{ id: string; name: string }> {
  const create = "mutation ($name: String!) { createWorkspace(name: $name) { workspace { id name } } }";
  return (await account.graphql(create, { name: newName() })).createWorkspace.workspace;
}

/** Gives the account's workspace a name that no other has. */
async function rename(account: Account): Promise<string> {
  const name = newName();
  await account.graphql(
    "mutation ($name: String!) { renameWorkspace(name: $name) { userErrors { message } } }",
    { name },
  );
  return name;
}

async function confirmDeletion(page: Page, name: string): Promise<void> {
  await page.getByLabel("Type its name to confirm").fill(name);
  await finish(page, "Delete workspace");
}

async function moveAll(page: Page, to: string): Promise<void> {
  await page.getByRole("checkbox", { name: /^Select all/ }).check();
  await choose(page, "More", "Move to workspace…");
  await page.getByLabel("To workspace").selectOption({ label: to });
}

test("deleting a workspace leads to another, and with none left the account can recover one", async ({
  page,
  owner,
  request,
}) => {
  const [first, second] = [await rename(owner), await createWorkspace(owner)];
  const link = await owner.createLink({ url: "https://example.com/kept" });
  const status = async (): Promise<number> =>
    (await request.get(link.shortUrl, { maxRedirects: 0 })).status();
  await owner.open("/settings");
  await button(page, "Delete workspace").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("for 30 days");
  await dialog.getByRole("textbox").fill(second.name);
  await button(dialog, "Delete workspace").click();
  await expect(dialog.getByRole("alert")).toContainText("differs");
  await checkPage(page, "delete-workspace");
  await confirmDeletion(page, first);
  await expect(page).toHaveURL(`/app/?workspace=${second.id}`);
  await expect(page.getByText(`Deleted ${first}`)).toBeVisible();
  await expect.poll(status).toBe(410);

  await page.getByRole("link", { name: "Settings" }).click();
  await button(page, "Delete workspace").click();
  await confirmDeletion(page, second.name);
  await expect(heading(page, "You are in no workspace")).toBeVisible();
  await page.getByRole("link", { name: "recover it" }).click();
  await expect(row(page, first)).toContainText("Will be erased on");
  await checkPage(page, "deleted-workspaces");

  await choose(page, `Actions for ${second.name}`, "Erase now");
  await dialog.getByLabel("Your password").fill("not the password");
  await button(dialog, "Erase").click();
  await expect(dialog.getByLabel("Your password")).toHaveAttribute("aria-invalid", "true");
  await checkPage(page, "erase-workspace");
  await dialog.getByLabel("Your password").fill(owner.password);
  await finish(page, "Erase");
  await expect(button(page, `Actions for ${second.name}`)).toHaveCount(0);
  await choose(page, `Actions for ${first}`, "Recover");
  await page.getByRole("link", { name: "Links", exact: true }).click();
  await expect(rowsOf(page)).toContainText([link.code]);
  await expect.poll(status).not.toBe(410);
});

test("a workspace that was deleted while open, remembered or bookmarked strands nobody", async ({
  page,
  owner,
  allowConsoleError,
}) => {
  allowConsoleError(/status of 403/);
  const [open, remembered] = [await createWorkspace(owner), await createWorkspace(owner)];
  const remove = (id: string): Promise<unknown> =>
    owner.graphql("mutation ($id: ID!) { deleteWorkspace(id: $id) { userErrors { message } } }", { id });
  const home = `/app/?workspace=${owner.workspaceId}`;

  await owner.open(`/?workspace=${open.id}`);
  await expect(page.getByText("No links yet")).toBeVisible();
  await remove(open.id);
  await page.getByRole("link", { name: "Tags" }).click();
  await expect(page).toHaveURL(new RegExp(`workspace=${owner.workspaceId}$`));

  await choose(page, /^Workspace/, remembered.name);
  await expect(button(page, `Workspace: ${remembered.name}`)).toBeVisible();
  await remove(remembered.id);
  await owner.open("/");
  await expect(page).toHaveURL(home);

  await owner.open(`/tags?workspace=${remembered.id}`);
  await expect(page.getByText("If the workspace was deleted")).toBeVisible();
  await page.getByRole("link", { name: "Go to your links" }).click();
  await expect(page).toHaveURL(home);
});

test("a leaver's links are listed, before and after they are removed", async ({ page, owner }) => {
  const leaver = await owner.invite("EDITOR");
  const theirs = await leaver.createLink({ url: "https://example.com/theirs" });
  const own = await owner.createLink({ url: "https://example.com/own" });
  const expectOnly = (link: { code: string }): Promise<void> =>
    expect(rowsOf(page)).toHaveText([new RegExp(link.code)]);

  await owner.open("/settings/members");
  await choose(page, `Actions for ${leaver.email}`, "See their links");
  await expectOnly(theirs);
  await expect(button(page, `Remove filter Made by: ${leaver.email}`)).toBeVisible();
  await button(page, "Filters").click();
  await checkPage(page, "links-by-creator");
  await page.getByRole("combobox", { name: "Made by" }).selectOption({ label: "You" });
  await expectOnly(own);

  await owner.open("/settings/members");
  await choose(page, `Actions for ${leaver.email}`, "Remove");
  await page.getByRole("link", { name: "Their links" }).click();
  await expectOnly(theirs);
  await page.goBack();
  await choose(page, `Actions for ${leaver.email}`, "Remove");
  await finish(page, "Remove");
  await expect(row(page, leaver.email)).toHaveCount(0);

  await page.getByRole("link", { name: "Audit log" }).click();
  await row(page, "Member removed").getByRole("link", { name: "See their links" }).click();
  await expectOnly(theirs);
  await page.getByRole("link", { name: theirs.code }).click();
  await expect(page.getByText(`Made by ${leaver.email}`)).toBeVisible();
  await checkPage(page, "link-creator");
});

test("an owner moves links to another workspace, and is told of the one that stays", async ({
  page,
  owner,
}) => {
  const [from, to] = [await rename(owner), await createWorkspace(owner)];
  const moved = await owner.createLink({ url: "https://example.com/moved" });
  const gone = await owner.createLink({ url: "https://example.com/gone" });
  await owner.open("/");
  await expect(rowsOf(page)).toHaveCount(2);
  await owner.graphql("mutation ($id: ID!) { deleteLink(id: $id) { userErrors { message } } }", {
    id: gone.id,
  });

  await moveAll(page, to.name);
  await checkPage(page, "move-links");
  await finish(page, "Move");
  await expect(page.getByText(`${moved.code} to ${to.name}`)).toBeVisible();
  await expect(rowsOf(page, "Links that could not be changed")).toHaveText([new RegExp(gone.code)]);
  await expect(rowsOf(page)).toHaveText([new RegExp(gone.code)]);
  expect(await owner.visit(moved.shortUrl)).toBe("https://example.com/moved");

  await owner.open(`/links/${moved.id}/history?workspace=${to.id}`);
  await expect(page.getByText(`Moved to another workspace by ${owner.email}`)).toBeVisible();
  await checkPage(page, "history-moved");
  await owner.open(`/settings/audit?workspace=${to.id}`);
  await expect(row(page, "Link moved here")).toContainText(from);
  await checkPage(page, "audit-moved");
});

test("an admin is appointed and removed, but never the last", async ({ page, admin, owner }) => {
  await admin.open(`/admin/users?email=${admin.email}`);
  await choose(page, `Actions for ${admin.email}`, "Remove as admin");
  await finish(page, "Remove as admin");
  await expect(page.locator(".toast")).toContainText("Make another user an admin first");

  await admin.open(`/admin/users?email=${owner.email}`);
  await choose(page, `Actions for ${owner.email}`, "Make admin");
  await finish(page, "Make admin");
  await expect(row(page, owner.email).getByText("Admin", { exact: true })).toBeVisible();

  await owner.open("/admin/audit");
  await expect(row(page, "Admin appointed").first()).toContainText(owner.email);
  await owner.open(`/admin/users?email=${owner.email}`);
  await choose(page, `Actions for ${owner.email}`, "Remove as admin");
  await finish(page, "Remove as admin");
  await expect(page.getByText("This page is for admins")).toBeVisible();
});

test("an admin hands on an abandoned workspace, and then deletes and erases its old owner", async ({
  page,
  admin,
  owner,
  stranger,
}) => {
  const name = await rename(owner);
  const dialog = page.getByRole("dialog");
  await admin.open("/admin/workspaces");
  await choose(page, `Actions for ${name}`, "Take over");
  await button(dialog, "Take over").click();
  await expect(dialog.getByRole("alert")).toContainText(`${owner.email} owns that workspace`);
  await admin.graphql(
    "mutation ($id: ID!) { setUserSuspended(userId: $id, suspended: true) { userErrors { message } } }",
    { id: owner.userId },
  );
  await dialog.getByRole("textbox").fill("nobody@example.com");
  await button(dialog, "Take over").click();
  await expect(dialog.getByRole("alert")).toHaveText("No user has that address.");
  await checkPage(page, "take-over");
  await dialog.getByRole("textbox").fill(stranger.email);
  await finish(page, "Take over");
  const { memberships } = await stranger.graphql("{ memberships { nodes { role workspace { name } } } }");
  expect(memberships.nodes).toContainEqual({ role: "OWNER", workspace: { name } });

  await admin.open(`/admin/users?email=${owner.email}`);
  await choose(page, `Actions for ${owner.email}`, "Delete");
  await finish(page, "Delete");
  await expect(row(page, owner.email)).toContainText("Will be erased on");
  await checkPage(page, "admin-deleted-user");
  await choose(page, `Actions for ${owner.email}`, "Erase now");
  await finish(page, "Erase");
  await expect(page.getByText(/^(Being erased|No user has that address)$/)).toBeVisible();
  await admin.open("/admin/audit");
  await expect(row(page, "Workspace taken over").first()).toContainText(name);
  await checkPage(page, "admin-audit-people");
});

test("an admin removes a workspace's domain, and deletes, recovers and erases the workspace", async ({
  page,
  admin,
  owner,
}) => {
  const name = await rename(owner);
  const host = `left-${crypto.randomUUID().slice(0, 8)}.example.com`;
  await owner.graphql("mutation ($host: String!) { addDomain(host: $host) { userErrors { message } } }", {
    host,
  });
  await admin.open(`/admin/domains?host=${host}`);
  await button(page, `Remove ${host}`).click();
  await finish(page, "Remove");
  await expect(row(page, host)).toHaveCount(0);
  expect(await owner.graphql("{ domains { nodes { host } } }")).toEqual({ domains: { nodes: [] } });

  await admin.open("/admin/workspaces");
  await choose(page, `Actions for ${name}`, "Delete");
  await confirmDeletion(page, name);
  await expect(row(page, name)).toContainText("Will be erased on");
  await checkPage(page, "admin-deleted-workspace");
  await choose(page, `Actions for ${name}`, "Recover");
  await expect(row(page, name)).not.toContainText("Deleted");

  await choose(page, `Actions for ${name}`, "Delete");
  await confirmDeletion(page, name);
  await expect(row(page, name)).toContainText("Deleted");
  await choose(page, `Actions for ${name}`, "Erase now");
  await finish(page, "Erase");
  await expect(button(page, `Actions for ${name}`)).toHaveCount(0);
});

test("an admin lists anonymous links, erases one, and moves another to any workspace", async ({
  page,
  admin,
  owner,
}) => {
  const name = await rename(owner);
  const word = `w${crypto.randomUUID().slice(0, 8)}`;
  for (const path of ["spam", "useful"]) {
    await page.goto("/app/shorten");
    await page.getByRole("textbox").fill(`https://example.com/${word}/${path}`);
    await page.getByRole("textbox").press("Enter");
    await expect(button(page, /^Copy/)).toBeVisible();
  }

  await admin.open("/admin/workspaces");
  await page.getByRole("link", { name: "Anonymous links" }).click();
  await expect(button(page, "Workspace: Anonymous links")).toBeVisible();
  await page.reload();
  await page.getByLabel("Search links").fill(word);
  await expect(page).toHaveURL(new RegExp(word));
  await expect(rowsOf(page)).toHaveCount(2);
  await expect(page.getByRole("link", { name: "Settings" })).toHaveCount(0);
  await checkPage(page, "anonymous-links");

  await choose(page, button(rowsOf(page).filter({ hasText: "spam" }), /^Actions/), "Delete");
  await finish(page, "Delete");
  await expect(rowsOf(page)).toHaveCount(1);
  await moveAll(page, name);
  await finish(page, "Move");
  const { links } = await owner.graphql("{ links { nodes { url } } }");
  expect(links.nodes).toEqual([{ url: `https://example.com/${word}/useful` }]);

  await page.getByRole("link", { name: "Trash" }).click();
  const spam = page.getByRole("listitem").filter({ hasText: `${word}/spam` });
  await spam.getByRole("checkbox").check();
  await button(page, /^Erase/).click();
  await button(page.getByRole("dialog"), /^Erase/).click();
  await expect(spam).toHaveCount(0);
});

import { button } from "./controls";
import { checkPage, expect, test } from "./fixture";
import { field, fillSection, save, settings } from "./linkForm";
import { finish } from "./linkList";

const url = "https://example.com/";

test("spent clicks are shown, outlast a new cap, and are reset only on request", async ({ page, owner }) => {
  const link = await owner.createLink({ url, maxClicks: 3 });
  for (let visit = 0; visit < 3; visit++) await owner.visit(link.shortUrl);
  await owner.open(`/links/${link.id}/edit`);
  const status = page.locator(".link-frame-summary .badge").first();
  await fillSection(page, "Schedule and cap", { "Click cap": "2" });
  await save(page);
  await expect(field(page, "Click cap")).toHaveAccessibleDescription(/^3 spent, 0 left/);
  await expect(status).toHaveText("Used up");

  await field(page, "Reset the 3 spent clicks to 0").check();
  await checkPage(page, "edit-spent");
  expect(await save(page)).toEqual({ resetSpentClicks: true });
  await expect(page.getByLabel(/^Reset the/)).toHaveCount(0);
  await expect(field(page, "Click cap")).toHaveAccessibleDescription(/^0 spent, 2 left/);
  await expect(status).toHaveText("Active");
});

test("a restore names the restrictions that it keeps, and lifts them only on request", async ({
  page,
  owner,
}) => {
  const link = await owner.createLink({ url });
  const limits = { maxClicks: 5, startsAt: "2080-06-01T12:00:00Z", expiresAt: "2090-06-01T12:00:00Z" };
  await owner.updateLink(link.id, { ...limits, url: `${url}new`, password: "open sesame" });
  await owner.open(`/links/${link.id}/history`);
  const dialog = page.getByRole("dialog");
  await button(page, "Restore version 1").click();
  await expect(dialog).toContainText(
    /keeps the cap of 5 clicks, the start on .*2080.*, the expiry on .*2090.* and the password/,
  );
  await expect(dialog.locator("ins")).toHaveText([url]);
  await checkPage(page, "restore");
  await finish(page, "Restore");
  expect(await settings(owner, link.id)).toMatchObject({ ...limits, url, hasPassword: true });

  await button(page, "Restore version 2").click();
  await expect(dialog.locator("ins")).toHaveText([`${url}new`]);
  await expect(dialog.getByRole("checkbox")).toHaveCount(0);
  await finish(page, "Cancel");

  await button(page, "Restore version 1").click();
  await dialog.getByLabel(/^Lift the cap of 5 clicks, .* and the password$/).check();
  await expect(dialog.locator("dt")).toHaveText(["Starts", "Expires", "Click cap", "Password"]);
  await finish(page, "Restore");
  expect(await settings(owner, link.id)).toMatchObject({
    maxClicks: null,
    startsAt: null,
    expiresAt: null,
    hasPassword: false,
  });
});

test("a restore leaves a link disabled and a spent cap spent", async ({ page, owner }) => {
  const link = await owner.createLink({ url, maxClicks: 1 });
  await owner.visit(link.shortUrl);
  await owner.updateLink(link.id, { url: `${url}next`, resetSpentClicks: true, disabled: true });
  await owner.open(`/links/${link.id}/history`);
  await button(page, "Restore version 2").click();
  await expect(page.getByRole("dialog")).toContainText(
    "keeps the disabled state and this version’s spent clicks",
  );
  await expect(page.getByRole("dialog")).toContainText("the link will be used up");
  await finish(page, "Restore");
  expect(await owner.graphql("{ links { nodes { url disabled spentClicks } } }")).toEqual({
    links: { nodes: [{ url, disabled: true, spentClicks: 1 }] },
  });
});

test("a version whose expiry has passed is restored, after a warning", async ({ page, owner }) => {
  const link = await owner.createLink({ url });
  // The server takes only an expiry that is still to come, so a slow call is made again.
  await expect(() =>
    owner.updateLink(link.id, { expiresAt: new Date(Date.now() + 2000).toISOString() }),
  ).toPass();
  await expect
    .poll(() => owner.graphql("{ links { nodes { status } } }"))
    .toEqual({ links: { nodes: [{ status: "EXPIRED" }] } });
  await owner.updateLink(link.id, { url: `${url}new`, expiresAt: null });
  await owner.open(`/links/${link.id}/history`);
  await button(page, "Restore version 2").click();
  await expect(page.getByRole("dialog")).toContainText("the link will be expired");
  await finish(page, "Restore");
  await expect(page.locator(".link-frame-summary .badge").first()).toHaveText("Expired");
  expect(await settings(owner, link.id)).toMatchObject({ url });
});

test("restoring a version that had a password asks for one", async ({ page, owner }) => {
  const link = await owner.createLink({ url, password: "open sesame" });
  await owner.updateLink(link.id, { url: `${url}open`, password: null });
  await owner.open(`/links/${link.id}/history`);
  const dialog = page.getByRole("dialog");
  await button(page, "Restore version 1").click();
  await expect(dialog.getByLabel("Lift the need for a password")).not.toBeChecked();
  await expect(field(dialog, "Link password")).toHaveAttribute("required");
  await field(dialog, "Link password").fill("another secret");
  await checkPage(page, "restore-password");
  await finish(page, "Restore");
  expect(await settings(owner, link.id)).toMatchObject({ url, hasPassword: true });
});

import { choose, doubleClick } from "./controls";
import { checkPage, expect, test, type Account } from "./fixture";
import { createLinks, finish, rowsOf } from "./linkList";

const samples = ["Alpha", "Beta", "Gamma", "Delta"].map((title) => ({
  url: `https://example.com/${title}`,
  title,
}));

test("a bundle is made, filled, reordered by keyboard, published and deleted", async ({ page, owner }) => {
  const links = await createLinks(owner, samples);
  await owner.open("/bundles");
  await expect(page.getByText("No bundles yet")).toBeVisible();
  await checkPage(page, "bundles-empty");
  const dialog = page.getByRole("dialog");
  await page.getByRole("button", { name: "New bundle" }).click();
  await dialog.getByLabel("Name").fill("Spring");
  await finish(page, "Create bundle");
  await expect(page.getByText("No links in this bundle")).toBeVisible();
  await checkPage(page, "bundle-empty");
  const id = new URL(page.url()).pathname.split("/").pop();

  await page.getByRole("button", { name: "Add links" }).click();
  for (const { shortUrl } of links.slice(0, 3))
    await dialog.getByLabel(shortUrl.replace(/.*\/\//, "")).check();
  await checkPage(page, "bundle-picker");
  await finish(page, "Add 3 links");
  const rows = rowsOf(page, "Links in the bundle");
  await expect(rows).toHaveText([/Alpha/, /Beta/, /Gamma/]);

  // Someone else adds a link, which the reordering must not drop.
  await owner.graphql(
    "mutation ($id: ID!, $link: ID!) { addBundleLinks(id: $id, linkIds: [$link]) { bundle { id } } }",
    { id, link: links[3]?.id },
  );
  await rows.first().getByRole("button", { name: /down$/ }).focus();
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  await expect(page.getByText(/^Saved: .* is number 3/)).toBeVisible();
  await rows
    .first()
    .getByRole("button", { name: /^Remove/ })
    .click();
  await expect(rows).toHaveCount(2);
  await page.reload();
  await expect(rows).toHaveText([/Gamma/, /Alpha/, /Delta/]);

  await page.getByRole("button", { name: "Edit" }).click();
  await dialog.getByLabel("Name").fill("Summer");
  await dialog.getByLabel("Description").fill("Everything on sale");
  await finish(page, "Save");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Summer");

  await page.getByRole("button", { name: "Make public" }).click();
  const address = await page.getByRole("link", { name: /\/-\/b\// }).innerText();
  expect(await (await page.request.get(address)).text()).toContain("Everything on sale");
  await checkPage(page, "bundle");
  await page.getByRole("button", { name: "Make private" }).click();
  await expect.poll(async () => (await page.request.get(address)).status()).toBe(404);

  await page.getByRole("button", { name: "Delete" }).click();
  await finish(page, "Delete");
  await expect(page.getByText("No bundles yet")).toBeVisible();
  await page.goBack();
  await expect(page.getByText("Bundle not found")).toBeVisible();
});

test("selected links go into a bundle, which a viewer can read but not change", async ({ page, owner }) => {
  await createLinks(owner, samples);
  await owner.open("/");
  const more = page.getByRole("button", { name: "More", exact: true });
  await rowsOf(page).first().getByRole("checkbox").check();
  await choose(page, more, "Add to a bundle");
  await page.getByRole("dialog").getByLabel("Name").fill("Launch");
  await finish(page, "Add");
  await expect(page.getByRole("checkbox", { checked: true })).toHaveCount(0);
  await rowsOf(page).last().getByRole("checkbox").check();
  await choose(page, more, "Add to a bundle");
  await expect(page.getByRole("dialog").locator("option:checked")).toHaveText("Launch");
  await finish(page, "Add");

  const viewer = await owner.invite("VIEWER");
  await viewer.open("/bundles");
  await expect(page.locator("tbody tr")).toHaveText([/^LaunchPrivate.*2$/]);
  await expect(page.getByRole("button", { name: "New bundle" })).toHaveCount(0);
  await checkPage(page, "bundles");
  await page.getByRole("link", { name: "Launch" }).click();
  await expect(rowsOf(page, "Links in the bundle")).toHaveCount(2);
  await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);

  await page.getByRole("main").getByRole("link", { name: "Analytics" }).click();
  await expect(page.getByText("Daily visitors, summed").first()).toBeVisible();
  await checkPage(page, "bundle-analytics");
});

async function createBundle(owner: Account, links: { id: string }[]): Promise<string> {
  const data = await owner.graphql(
    'mutation ($ids: [ID!]!) { createBundle(input: {name: "Launch", linkIds: $ids}) { bundle { id } } }',
    { ids: links.map(({ id }) => id) },
  );
  return data.createBundle.bundle.id;
}

test("a double click removes one link from a bundle", async ({ page, owner }) => {
  await owner.open(`/bundles/${await createBundle(owner, await createLinks(owner, samples))}`);
  const rows = rowsOf(page, "Links in the bundle");
  const remove = { name: /^Remove/ };
  await doubleClick(rows.first().getByRole("button", remove), () => expect(rows).toHaveCount(3));
  // Removals take turns, so a stray one would be done before this one.
  await rows.filter({ hasText: "Delta" }).getByRole("button", remove).click();
  await expect(rows.filter({ hasText: "Delta" })).toHaveCount(0);
  await expect(rows).toHaveText([/Beta/, /Gamma/]);
});

test("a restricted link is left off the public page until it is chosen", async ({ page, owner }) => {
  const restrictions = [{}, { password: "open sesame" }, { maxClicks: 1 }, { codeStyle: "SECRET" }];
  const links = await createLinks(
    owner,
    samples.map((sample, i) => ({ ...sample, ...restrictions[i] })),
  );
  await owner.open(`/bundles/${await createBundle(owner, links)}`);
  await page.getByRole("button", { name: "Make public" }).click();
  const address = await page.getByRole("link", { name: /\/-\/b\// }).innerText();
  const listed = async (): Promise<string[]> => {
    const html = await (await page.request.get(address)).text();
    return samples.map(({ title }) => title).filter((title) => html.includes(title));
  };
  const rows = rowsOf(page, "Links in the bundle");
  const leftOff = rows.filter({ hasText: "Left off the public page" });
  await expect(leftOff).toHaveText([/Beta/, /Gamma/, /Delta/]);
  expect(await listed()).toEqual(["Alpha"]);

  await rows.last().getByRole("button", { name: /^Show/ }).click();
  await expect(leftOff).toHaveText([/Beta/, /Gamma/]);
  await expect.poll(listed).toEqual(["Alpha", "Delta"]);
  await checkPage(page, "bundle-restricted");
  await rows
    .last()
    .getByRole("button", { name: /^Leave off/ })
    .click();
  await expect.poll(listed).toEqual(["Alpha"]);
});

test("renaming a bundle keeps a description that was given meanwhile", async ({ page, owner }) => {
  const id = await createBundle(owner, []);
  await owner.open(`/bundles/${id}`);
  await page.getByRole("button", { name: "Edit" }).click();
  await page.getByRole("dialog").getByLabel("Name").fill("Summer");
  await owner.graphql(
    'mutation ($id: ID!) { updateBundle(id: $id, input: {description: "Theirs"}) { userErrors { message } } }',
    { id },
  );
  await finish(page, "Save");
  await expect(page.locator(".page-heading")).toHaveText("SummerTheirs");
});

import { checkPage, expect, test } from "./fixture";

test("a stranger shortens links, each with a newly solved challenge", async ({ page }) => {
  const field = page.getByLabel("Long URL");
  const made = page.getByRole("list", { name: "Your short links" }).getByRole("listitem");
  const quota = page.getByText(/links left this hour/);
  const remaining = async (): Promise<number> => parseInt((await quota.innerText()).replace(/,/g, ""));

  await page.goto("/app/shorten");
  const before = await remaining();
  await checkPage(page, "shorten-empty");

  await field.fill("ftp://example.com/file");
  await field.press("Enter");
  await expect(field).toHaveAttribute("aria-invalid", "true");
  await expect(field).toHaveValue("ftp://example.com/file");

  for (const [index, url] of ["https://example.com/first", "https://example.org/second"].entries()) {
    await field.fill(url);
    await field.press("Enter");
    await expect(made).toHaveCount(index + 1);
    await made.first().getByRole("button", { name: "Copy" }).click();
    const copied = (): Promise<string> => page.evaluate(() => navigator.clipboard.readText());
    await expect.poll(copied).toContain(await made.first().locator(".anonymous-short").innerText());
    const answer = await fetch(await copied(), { redirect: "manual" });
    expect(answer.headers.get("location")).toBe(url);
  }
  await expect.poll(remaining).toBe(before - 2);
  await checkPage(page, "shorten");
});

test("the page offers sign-in where anonymous links are off", async ({ page }) => {
  // The server under test has them on, so this one answer is changed on its way.
  await page.route("**/graphql", async (route) => {
    if (!route.request().postData()?.includes("anonymousLinks")) return route.fallback();
    const response = await route.fetch();
    await route.fulfill({
      response,
      body: (await response.text()).replace('"anonymousLinks":true', '"anonymousLinks":false'),
    });
  });
  await page.goto("/app/shorten");
  await expect(page.getByText("needs an account")).toBeVisible();
  await expect(page.getByLabel("Long URL")).toHaveCount(0);
  await checkPage(page, "shorten-off");
  await page.getByRole("link", { name: "Sign in" }).click();
  await expect(page.getByLabel("Password")).toBeVisible();
});

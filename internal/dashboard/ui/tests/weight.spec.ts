import { gzipSync } from "node:zlib";
import { expect, test } from "./fixture";

test("the first page loads under 100 KB of gzipped script", async ({ page, owner }) => {
  test.skip(Boolean(process.env.DASHBOARD_SERVER_URL), "Vite's dev server does not bundle.");
  const link = await owner.createLink({ url: "https://example.com/" });
  const scripts: Promise<Buffer>[] = [];
  page.on("request", (request) => {
    if (!new URL(request.url()).pathname.endsWith(".js")) return;
    scripts.push(
      request.response().then((response) => response?.body() ?? Promise.reject(request.failure())),
    );
  });

  await owner.open("/");
  await expect(page.getByText(link.code).first()).toBeVisible();

  const bytes = (await Promise.all(scripts)).reduce((sum, script) => sum + gzipSync(script).length, 0);
  console.log(`The first page loads ${bytes} bytes of gzipped script, in ${scripts.length} files.`);
  expect(scripts.length).toBeGreaterThan(1);
  expect(bytes).toBeLessThan(100_000);
});

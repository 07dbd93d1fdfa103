import { gzipSync } from "node:zlib";
import { expect, test } from "./fixture";

test("the first page loads under 100 KB of gzipped script", async ({ page, owner, request }) => {
  test.skip(Boolean(process.env.DASHBOARD_SERVER_URL), "Vite's dev server does not bundle.");
  const link = await owner.createLink({ url: "https://example.com/" });
  const scripts: string[] = [];
  // Chromium may have let go of a body by the time that it is asked for, so each is fetched again.
  page.on("request", (sent) => {
    if (new URL(sent.url()).pathname.endsWith(".js")) scripts.push(sent.url());
  });

  await owner.open("/");
  await expect(page.getByText(link.code).first()).toBeVisible();

  let bytes = 0;
  for (const url of scripts) {
    const script = await request.get(url, { failOnStatusCode: true });
    bytes += gzipSync(await script.body()).length;
  }
  console.log(`The first page loads ${bytes} bytes of gzipped script, in ${scripts.length} files.`);
  expect(scripts.length).toBeGreaterThan(1);
  expect(bytes).toBeLessThan(100_000);
});

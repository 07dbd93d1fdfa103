import { defineConfig } from "@playwright/test";
import tests from "../playwright.config";

export default defineConfig(tests, {
  testDir: ".",
  globalSetup: "../tests/fixture/server.ts",
  timeout: 600_000,
});

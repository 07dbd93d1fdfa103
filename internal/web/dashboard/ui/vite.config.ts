import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";

const hopline = process.env.HOPLINE_BASE_URL ?? "http://127.0.0.1:8080";

export default defineConfig(({ command }) => ({
  // Built files are found through the page's <base>, which the server rewrites under a base path.
  base: command === "build" ? "./" : "/app/",
  logLevel: command === "build" ? "warn" : "info",
  oxc: { jsx: { runtime: "automatic", importSource: "preact" } },
  resolve: {
    dedupe: ["preact"],
    alias: {
      // GraphiQL's dialogs would add a <style> element, which the content security policy refuses.
      "react-style-singleton": fileURLToPath(new URL("src/explorer/styleSingleton.ts", import.meta.url)),
    },
  },
  worker: { format: "es" },
  build: {
    outDir: "../built/app",
    emptyOutDir: true,
    manifest: true,
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    // In KB. The explorer is large, but loads only when opened; a browser test weighs the first page.
    chunkSizeWarningLimit: 1500,
    rolldownOptions: {
      onLog(level, log, report) {
        // GraphiQL's packages say "use client", which means nothing outside React's server components.
        if (log.code !== "MODULE_LEVEL_DIRECTIVE") report(level, log);
      },
    },
  },
  server: {
    host: "127.0.0.1",
    port: 5173,
    strictPort: true,
    proxy: {
      // Host is kept, because the session cookie is refused where it differs from Origin.
      "/graphql": { target: hopline, ws: true },
      "/api/": { target: hopline },
      "/qr/": { target: hopline, changeOrigin: true },
      "/-/": { target: hopline, changeOrigin: true },
    },
  },
}));

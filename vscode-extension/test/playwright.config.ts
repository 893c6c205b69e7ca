import { defineConfig } from "@playwright/test";
import * as fs from "node:fs";
import * as path from "node:path";

function findChromium(): string {
  const found = (process.env.PATH ?? "")
    .split(path.delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => path.join(folder, name)))
    .find((file) => fs.existsSync(file));
  if (!found) throw new Error("The editor tests need chromium on PATH.");
  return found;
}

// The limits only end a test that is stuck. They are wide, for a busy machine.
export default defineConfig({
  timeout: 360_000,
  expect: { timeout: 90_000 },
  workers: 1,
  maxFailures: 3,
  forbidOnly: true,
  reporter: "list",
  outputDir: "../test-results",
  use: {
    launchOptions: {
      executablePath: findChromium(),
      args: [
        "--disable-gpu",
        "--disable-quic",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    },
  },
  projects: [
    { name: "editor", testDir: "editor" },
    { name: "screenshot", testDir: "../scripts", testMatch: "screenshot.ts" },
  ],
});

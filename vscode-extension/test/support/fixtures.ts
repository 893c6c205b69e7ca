import { test as base, expect } from "@playwright/test";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { BUILT_SERVER, EXTENSION_FOLDER } from "../../scripts/paths";
import { CodeServer } from "./codeServer";
import { Workbench, writeUserSettings } from "./workbench";

export { expect };

const FIXTURES = path.join(EXTENSION_FOLDER, "test", "fixtures");

export const EXAMPLE = fs.readFileSync(
  path.join(EXTENSION_FOLDER, "walkthrough", "example.mlir"),
  "utf8",
);

export function fixture(name: string): string {
  return fs.readFileSync(path.join(FIXTURES, name), "utf8");
}

/** The line of `text` on which `needle` starts, from 1. */
export function lineOf(text: string, needle: string): number {
  expect(text).toContain(needle);
  return text.slice(0, text.indexOf(needle)).split("\n").length;
}

/** Tests share one window, since starting it is the slow part; each opens files of its own. */
export const test = base.extend<{ code: Workbench }, { askForTrust: boolean; window: Workbench }>({
  askForTrust: [false, { scope: "worker", option: true }],
  window: [
    async ({ browser, askForTrust }, use) => {
      if (!fs.existsSync(BUILT_SERVER)) throw new Error(`Build ${BUILT_SERVER} first.`);
      const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "transform-lsp-"));
      const folder = path.join(scratch, "schedules");
      fs.mkdirSync(path.join(folder, ".vscode"), { recursive: true });
      writeUserSettings(scratch);
      const neighbour = path.join(scratch, "extensions", "neighbour");
      fs.cpSync(path.join(FIXTURES, "neighbour"), neighbour, { recursive: true });
      const server = await CodeServer.start(scratch, { askForTrust });
      const page = await browser.newPage({ viewport: { width: 1600, height: 860 } });
      page.setDefaultTimeout(90_000);
      await page.goto(`${server.url}/?folder=${encodeURIComponent(folder)}`);
      await expect(page.locator(".explorer-folders-view")).toBeVisible({ timeout: 180_000 });
      await use(new Workbench(page, folder));
      await page.close();
      await server.stop();
      fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
    },
    { scope: "worker", timeout: 420_000 },
  ],
  code: async ({ window }, use, info) => {
    await use(window);
    if (info.status === "passed") await window.closeEverything();
    else await window.page.screenshot({ path: info.outputPath("failure.png") });
  },
});

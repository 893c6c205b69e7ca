import { expect, type Locator, type Page } from "@playwright/test";
import * as fs from "node:fs";
import * as path from "node:path";

/** Only what keeps a fresh window quiet and still. Editing, tabs and popups are as for a user. */
const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.editor.useModal": "off",
  // A tooltip under the resting mouse would cover what is to be clicked next.
  "workbench.hover.delay": 3_600_000,
  "workbench.reduceMotion": "on",
  "security.workspace.trust.startupPrompt": "never",
  "chat.disableAIFeatures": true,
  "git.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "json.schemaDownload.enable": false,
  // The desktop's default; a browser's is to save at once.
  "files.autoSave": "off",
  "editor.cursorBlinking": "solid",
  "editor.fontSize": 12,
};

export function writeUserSettings(scratch: string): void {
  const file = path.join(scratch, "data", "User", "settings.json");
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify(QUIET_SETTINGS));
}

/** Drives VS Code with the keyboard and the mouse, as a user does. */
export class Workbench {
  readonly status: Locator;
  /** The preview's editor, or in a diff the side with the result. */
  readonly preview: Locator;
  readonly notifications: Locator;
  private readonly picker: Locator;
  private configurations = 0;

  constructor(
    readonly page: Page,
    readonly folder: string,
  ) {
    this.status = page.locator('.statusbar-item[id="transform-lsp.transform-lsp.status"]');
    this.preview = page.locator('.monaco-editor[data-uri="transform-preview:/Payload.mlir"]');
    this.notifications = page.locator(".notifications-toasts");
    this.picker = page.locator(".quick-input-widget");
  }

  /** Replaces the folder's settings. The window's title tells when VS Code has read them. */
  async configure(settings: object): Promise<void> {
    const title = `settings ${++this.configurations}`;
    // A write goes unseen if the file watcher has not started yet.
    await expect(async () => {
      this.write(".vscode/settings.json", JSON.stringify({ ...settings, "window.title": title }));
      await expect(this.page).toHaveTitle(title, { timeout: 10_000 });
    }).toPass({ timeout: 120_000 });
  }

  /** As a user does, which unlike the browser's button lets VS Code save its state first. */
  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent("load"), this.run("Developer: Reload Window")]);
  }

  write(name: string, text: string): void {
    const file = path.join(this.folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
  }

  read(name: string): string {
    const file = path.join(this.folder, name);
    return fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "";
  }

  editor(name: string): Locator {
    const escaped = encodeURI(name).replaceAll("(", "%28").replaceAll(")", "%29");
    return this.page.locator(`.monaco-editor[data-uri$="/${escaped}"]`);
  }

  /** The rows of a view that hold `text`. */
  rows(view: "Steps" | "Handles" | "Matchers", text?: string | RegExp): Locator {
    const header = this.page.locator(".pane-header .title", { hasText: view });
    const pane = this.page.locator(".pane", { has: header });
    return pane.locator(".monaco-list-row", { hasText: text });
  }

  /** Takes the row that holds `text` from the open quick pick. */
  async pick(text: string): Promise<void> {
    await this.picker.locator(".monaco-list-row .label-name", { hasText: text }).first().click();
  }

  async run(command: string): Promise<void> {
    await this.quickAccess(`>${command}`, command);
  }

  async open(name: string, text?: string): Promise<Locator> {
    if (text !== undefined) this.write(name, text);
    await this.quickAccess(path.join(this.folder, name), path.basename(name));
    await expect(this.editor(name)).toHaveClass(/focused/);
    return this.editor(name);
  }

  /** Puts the cursor of the active editor at the start of `needle`, which is a part of `text`. */
  async goTo(text: string, needle: string): Promise<void> {
    expect(text).toContain(needle);
    const lines = text.slice(0, text.indexOf(needle)).split("\n");
    const [line, column] = [lines.length, (lines.at(-1) ?? "").length + 1];
    await this.quickAccess(`:${line}:${column}`, `line ${line}`);
    await this.expectCursor(line, column);
  }

  async expectCursor(line: number, column?: number): Promise<void> {
    const place = new RegExp(`Ln ${line}, Col ${column ?? "\\d+"}\\b`);
    await expect(this.page.locator('[id="status.editor.selection"]')).toHaveText(place);
  }

  /** Gives the first row. VS Code drops the request if its own, for the light bulb, starts meanwhile. */
  async openQuickFixes(editor: Locator): Promise<Locator> {
    await expect(editor.locator('[class*="lightbulb"]:visible').first()).toBeVisible();
    await this.page.keyboard.press("Control+.");
    return this.page.locator(".action-widget .focused");
  }

  /** VS Code closes a hover when the editor scrolls, so wait for the lens of a script first. */
  async openHover(editor: Locator): Promise<Locator> {
    await this.page.keyboard.press("Control+k");
    await this.page.keyboard.press("Control+i");
    return editor.locator(".monaco-hover:visible");
  }

  /** The one that holds `text`, or else the first, which tells of the run. */
  lens(editor: Locator, text?: string | RegExp): Locator {
    return editor.locator(".codelens-decoration a", { hasText: text }).first();
  }

  /** Opens a file as one click in the Explorer does: in a tab that the next such click reuses. */
  async clickFile(name: string): Promise<Locator> {
    const files = this.page.locator(".explorer-folders-view");
    await files.locator(".label-name").getByText(name, { exact: true }).click();
    await expect(this.editor(name)).toBeVisible();
    return this.editor(name);
  }

  /** Saves under the name that the dialog proposes, and gives the file's text. */
  async savePreview(name: string): Promise<string> {
    await this.run("Transform: Save Preview As");
    await expect(this.picker.locator("input[type=text]")).toHaveValue(path.join(this.folder, name));
    await this.picker.getByRole("button", { name: "OK" }).click();
    await expect.poll(() => this.read(name)).not.toBe("");
    return this.read(name);
  }

  /** Types `replacement` over the `length` characters after the cursor. */
  async overtype(length: number, replacement: string): Promise<void> {
    for (let i = 0; i < length; i++) await this.page.keyboard.press("Shift+ArrowRight");
    await this.page.keyboard.type(replacement);
  }

  /** The text of the lines of an editor that have one of our theme colours behind them. */
  async linesMarked(editor: Locator, color: "handleBackground" | "newOpBackground") {
    return editor.evaluate((root, id) => {
      const probe = root.appendChild(document.createElement("div"));
      probe.style.backgroundColor = `var(--vscode-transformLsp-${id})`;
      const wanted = getComputedStyle(probe).backgroundColor;
      probe.remove();
      const top = (element: Element) => element.getBoundingClientRect().top;
      const tops = [...root.querySelectorAll(".view-overlays .cdr")]
        .filter((mark) => getComputedStyle(mark).backgroundColor === wanted)
        .map(top);
      return [...root.querySelectorAll(".view-line")]
        .filter((line) => tops.includes(top(line)))
        .sort((a, b) => top(a) - top(b))
        .map((line) => line.textContent.replace(/\s+/g, " ").trim());
    }, color);
  }

  /** The text in an editor that is struck through. */
  async struckThrough(editor: Locator): Promise<string> {
    return editor.locator(".view-line span span").evaluateAll((spans) =>
      spans
        .filter((span) => getComputedStyle(span).textDecorationLine.includes("line-through"))
        .map((span) => span.textContent)
        .join(""),
    );
  }

  /** How many gutter marks an editor has of the picture `media/<name>.svg`. */
  async gutterMarks(editor: Locator, name: string): Promise<number> {
    const images = await editor
      .locator(".glyph-margin-widgets > div")
      .evaluateAll((marks) => marks.map((mark) => getComputedStyle(mark).backgroundImage));
    return images.filter((image) => image.includes(`${name}.svg`)).length;
  }

  async closeEverything(): Promise<void> {
    await this.page.keyboard.press("Escape");
    await this.run("File: Save All Files");
    await expect(this.page.locator(".tab.dirty")).toHaveCount(0);
    await this.run("View: Close All Editor Groups");
    await expect(this.page.locator(".tabs-container .tab")).toHaveCount(0);
  }

  /** The picker closes if an editor takes the focus late, and lists only what exists as it opens. */
  private async quickAccess(typed: string, row: string): Promise<void> {
    const wanted = this.picker.locator(".monaco-list-row .label-name", { hasText: row }).first();
    await expect(async () => {
      if (await this.picker.isVisible()) await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("F1");
      await this.picker.locator("input[type=text]").fill(typed, { timeout: 10_000 });
      await expect(wanted).toBeVisible({ timeout: 5_000 });
    }).toPass({ timeout: 120_000 });
    await wanted.click();
    await this.page.mouse.move(0, 0);
  }
}

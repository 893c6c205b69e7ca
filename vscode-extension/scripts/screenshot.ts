// Takes the README's picture in a real VS Code, and leaves a light one in test-results/.
import * as path from "node:path";
import { EXAMPLE, expect, test } from "../test/support/fixtures";
import { PROJECT_FOLDER } from "./paths";

test("screenshot", async ({ code }, info) => {
  const look = {
    "workbench.editor.alwaysShowEditorActions": true,
    "editor.lightbulb.enabled": "off",
    "editor.minimap.enabled": false,
    "breadcrumbs.enabled": false,
    "editor.stickyScroll.enabled": false,
  };
  const useTheme = async (theme: string, workbenchClass: RegExp) => {
    await code.configure({ ...look, "workbench.colorTheme": theme });
    await expect(code.page.locator(".monaco-workbench")).toHaveClass(workbenchClass);
  };
  await code.page.setViewportSize({ width: 1800, height: 680 });
  await useTheme("Dark Modern", /\bvs-dark\b/);

  const text = EXAMPLE.replace("vectorize %inner", "vectorize %fused");
  const editor = await code.open("layer.mlir", text);
  await code.run("Transform: Open Payload Preview");
  await code.run("Transform: Focus on Steps View");
  await code.run("View: Focus First Editor Group");
  await code.goTo(text, "fused, %loop");
  await expect(code.preview).toContainText("After structured.fuse_into_containing_op");
  await expect.poll(() => code.linesMarked(code.preview, "handleBackground")).toHaveLength(1);
  await expect(code.rows("Handles", /^%fused/)).toBeVisible();
  await expect(editor.locator(".squiggly-error")).toHaveCount(1);
  await expect(editor.locator(".codelens-decoration")).toBeVisible();
  await expect(editor).toContainText("scf.forall");
  await code.page.keyboard.press("Alt+PageUp");
  await expect(editor).toContainText("A dense layer");
  await code.page.mouse.move(900, 0);
  const picture = path.join(PROJECT_FOLDER, "docs", "images", "preview.png");
  const belowTitleBar = { x: 0, y: 35, width: 1800, height: 645 };
  await code.page.screenshot({ path: picture, clip: belowTitleBar });

  await useTheme("Light Modern", /\bvs\b(?!-)/);
  await code.page.screenshot({ path: info.outputPath("light.png") });
});

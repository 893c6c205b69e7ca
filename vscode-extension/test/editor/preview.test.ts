import * as fs from "node:fs";
import * as path from "node:path";
import { PROJECT_FOLDER } from "../../scripts/paths";
import { EXAMPLE, expect, lineOf, test } from "../support/fixtures";
import type { Workbench } from "../support/workbench";

async function previewAt(code: Workbench, name: string, needle: string, text = EXAMPLE) {
  const editor = await code.open(name, text);
  await expect(code.status).toContainText("applied");
  await code.goTo(text, needle);
  await code.page.keyboard.press("Control+k");
  await code.page.keyboard.press("v");
  await expect(code.preview).toContainText(`(${name}:`);
  return editor;
}

test("the preview follows a tile size, and outlasts an error", async ({ code }) => {
  await previewAt(code, "typing.mlir", "8, 32]");
  await expect(code.preview).toContainText("After structured.tile_using_forall");
  await expect(code.preview).toContainText("tensor<8x32xf32>");
  await expect(code.preview).not.toContainText("named_sequence");
  await expect
    .poll(() => code.linesMarked(code.preview, "newOpBackground"))
    .toContainEqual(expect.stringContaining("scf.forall"));

  await code.overtype(1, "16");
  await expect(code.preview).toContainText("tensor<16x32xf32>");

  await code.page.keyboard.type("?");
  await expect(code.preview).toContainText("Out of date:");
  await expect(code.preview).toContainText("tensor<16x32xf32>");

  await code.page.keyboard.press("Backspace");
  await expect(code.preview).not.toContainText("Out of date:");
});

test("an edit leaves the preview's scroll position alone", async ({ code }) => {
  const filler = Array.from({ length: 80 }, (_, i) => `func.func private @before${i}()\n`).join("");
  const text = filler + EXAMPLE;
  await code.open("scroll.mlir", text);
  await code.goTo(text, "8, 32]");
  await code.run("Transform: Open Payload Preview");
  // The step's change lies below the first screen, and is brought into sight.
  await expect(code.preview).toContainText("tensor<8x32xf32>");
  const landmark = code.preview.getByText("@before75");
  const place = await landmark.boundingBox();

  await code.overtype(1, "4");
  await expect(code.preview).toContainText("tensor<4x32xf32>");
  expect(await landmark.boundingBox()).toEqual(place);
});

test("the keys walk through the steps, and a pin or a pause holds one", async ({ code }) => {
  await previewAt(code, "walk.mlir", "%matmul =");
  await expect(code.preview).toContainText("No change");
  await code.page.keyboard.press("Control+Alt+Period");
  await code.page.keyboard.press("Control+Alt+Period");
  await code.page.keyboard.press("Control+Alt+Period");
  await expect(code.preview).toContainText("After structured.fuse_into_containing_op");
  await code.expectCursor(lineOf(EXAMPLE, "%fused, %loop"));

  await code.run("Transform: Pin Preview");
  await code.goTo(EXAMPLE, "8, 32]");
  await code.overtype(1, "2");
  await expect(code.preview).toContainText("tensor<2x32xf32>");
  await expect(code.preview).toContainText("[pinned] After structured.fuse_into_containing_op");
  // The pinned statement is the one that makes way.
  await code.page.keyboard.press("Alt+ArrowDown");
  await code.page.keyboard.press("Alt+ArrowDown");
  await expect(code.status).toContainText("failed");
  await code.page.keyboard.press("Alt+ArrowUp");
  await code.page.keyboard.press("Alt+ArrowUp");
  await expect(code.status).toContainText("applied");
  await expect(code.preview).not.toContainText("Out of date");
  await expect(code.preview).toContainText("[pinned] After structured.fuse_into_containing_op");
  await code.run("Transform: Unpin Preview");
  await expect(code.preview).toContainText("// After structured.tile_using_forall");

  await code.run("Transform: Pause Preview");
  await code.page.keyboard.type("0");
  // Tiles of 20 rows leave a remainder, which the last step cannot vectorize.
  await expect(code.status).toContainText("failed");
  await expect(code.preview).toContainText("[paused]");
  await expect(code.preview).toContainText("tensor<2x32xf32>");
  await code.run("Transform: Resume Preview");
  await expect(code.preview).toContainText("tensor<?x32xf32>");

  await code.page.keyboard.press("Control+Alt+Comma");
  await expect(code.preview).toContainText(`(walk.mlir:${lineOf(EXAMPLE, "%max =")})`);
});

test("a diff shows what one step changed, or all since the original", async ({ code }) => {
  const text = EXAMPLE.replace(
    "    %fused,",
    '    transform.annotate %tile "hot" : !op\n    %fused,',
  );
  const editor = await previewAt(code, "diff.mlir", "transform.annotate", text);
  const inserted = code.preview.locator(".view-overlays .line-insert");

  await code.run("Transform: Show Preview as Text or Diff");
  await code.pick("Diff against the step before");
  await expect(code.preview).toContainText("1 line added, 1 removed");
  await expect(inserted).toHaveCount(1);
  await expect(code.page.locator(".tab", { hasText: "Payload" })).toHaveCount(1);
  await expect(code.page.locator(".editor-group-container.active")).toContainText("diff.mlir");
  await expect(editor).toHaveClass(/focused/);

  await code.run("Transform: Show Preview as Text or Diff");
  await code.pick("Diff against the original");
  await expect(code.preview).toContainText("since the original");
  await expect.poll(() => inserted.count()).toBeGreaterThan(5);
  await code.reload();
  await expect(code.preview).toContainText("since the original");

  await code.run("Transform: Show Preview as Text or Diff");
  await code.pick("Full text");
  await expect(code.page.locator(".tab", { hasText: "Payload" })).toHaveText(["Payload.mlir"]);
});

test("a handle leads to its ops, and an op to the step that made it", async ({ code }) => {
  const editor = await previewAt(code, "both.mlir", "matmul =");
  const marked = (where: typeof editor) => () => code.linesMarked(where, "handleBackground");
  await expect.poll(marked(editor)).toEqual([expect.stringContaining("%product = linalg.matmul")]);
  await expect.poll(marked(code.preview)).toEqual([expect.stringContaining("linalg.matmul")]);

  await code.goTo(EXAMPLE, "k = transform");
  await expect.poll(marked(code.preview)).toEqual([expect.stringContaining("scf.for ")]);

  await code.preview.getByText("scf.forall", { exact: true }).click();
  const hover = await code.openHover(code.preview);
  await expect(hover).toContainText("Made by structured.tile_using_forall");
  await code.page.keyboard.press("F12");
  await expect(editor).toHaveClass(/focused/);
  await code.expectCursor(lineOf(EXAMPLE, "%tile, %grid"));
});

test("the preview can wait for a save, and be saved itself", async ({ code }) => {
  await code.configure({ "transformLsp.preview.refresh": "onSave" });
  await previewAt(code, "calm.mlir", "8, 32]");
  await code.overtype(1, "4");
  await expect(code.preview).toContainText("Out of date: save the script");
  await code.page.keyboard.press("Control+s");
  await expect(code.preview).not.toContainText("Out of date");
  await expect(code.preview).toContainText("tensor<4x32xf32>");
  await code.configure({});

  const saved = await code.savePreview("calm.out.mlir");
  expect(saved).toContain("tensor<4x32xf32>");
  expect(saved).not.toContain("// After");
});

test("a covered preview saves the selected step, with its resources", async ({ code }) => {
  const weights = `memref.global constant @w : memref<1xi32> = dense_resource<w>
{-# dialect_resources: {builtin: {w: "0x0400000007000000"}} #-}\n`;
  const text = weights + EXAMPLE;
  await previewAt(code, "covered.mlir", "%matmul =", text);
  await code.preview.click();
  await code.open("cover.txt", "");
  await code.run("View: Focus First Editor Group");
  await code.goTo(text, "8, 32]");
  const saved = await code.savePreview("covered.out.mlir");
  expect(saved).toContain("scf.forall");
  expect(saved).toContain("0x0400000007000000");
});

test("a slow run marks what is on show, and a hang shows its payload", async ({ code }) => {
  const hang = fs.readFileSync(
    path.join(PROJECT_FOLDER, "test/cases/hang-opposed-patterns.mlir"),
    "utf8",
  );
  const text = `// transform-lsp: timeout=3600 run=true\n${hang}`;
  await previewAt(code, "quick.mlir", "8, 32]");
  await code.run("Transform: Focus on Steps View");
  await expect(code.rows("Steps", "tile_using_forall")).toBeVisible();
  await code.open("slow.mlir", text);
  await expect(code.preview).toHaveText(/Running…/);
  await expect(code.rows("Steps")).toHaveCount(0);

  await code.goTo(text, "3600");
  await code.overtype(4, "0.3");
  await expect(code.preview).toContainText(/Failed:.*time\slimit/);
  await expect(code.preview).toContainText("func.func");
  await expect(code.rows("Steps", "apply_patterns")).toContainText(/hit a limit.*[1-9][\d.]+ m?s/);

  await code.goTo(text, "3600");
  await code.overtype(2, "999");
  await expect(code.preview).toContainText("Out of date: the script is running");
  await expect(code.page.locator(".pane .message", { hasText: "Out of date" })).toHaveCount(2);
});

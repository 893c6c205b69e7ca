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
  await previewAt(code, "diff.mlir", "transform.annotate", text);
  const inserted = code.preview.locator(".view-overlays .line-insert");

  await code.run("Transform: Show Preview as Text or Diff");
  await code.pick("Diff against the step before");
  await expect(code.preview).toContainText("1 line added, 1 removed");
  await expect(inserted).toHaveCount(1);

  await code.run("Transform: Show Preview as Text or Diff");
  await code.pick("Diff against the original");
  await expect(code.preview).toContainText("since the original");
  await expect.poll(() => inserted.count()).toBeGreaterThan(5);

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

  await code.run("Transform: Save Preview As");
  await expect(code.page.locator(".quick-input-widget input[type=text]")).toHaveValue(
    /calm\.out\.mlir$/,
  );
  await code.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  await expect.poll(() => code.read("calm.out.mlir")).toContain("tensor<4x32xf32>");
  expect(code.read("calm.out.mlir")).not.toContain("// After");
});

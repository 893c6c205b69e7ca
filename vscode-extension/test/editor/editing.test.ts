import { EXAMPLE, expect, lineOf, test } from "../support/fixtures";

test("a dead handle is flagged, struck through, explained and mended", async ({ code }) => {
  const text = EXAMPLE.replace("vectorize %inner", "vectorize %fused");
  const editor = await code.open("stale.mlir", text);
  await expect(editor.locator(".squiggly-error")).toHaveCount(1);
  await expect(code.status).toContainText(`failed at line ${lineOf(text, "vectorize %fused")}`);
  await expect.poll(() => code.struckThrough(editor)).toBe("%fused");
  await expect.poll(() => code.gutterMarks(editor, "ran")).toBeGreaterThanOrEqual(5);
  await expect.poll(() => code.gutterMarks(editor, "failed")).toBeGreaterThanOrEqual(1);

  await expect(code.lens(editor)).toContainText("failed");
  await code.goTo(text, "fused : !op");
  await expect(await code.openHover(editor)).toContainText("use-after-consume");
  await code.page.keyboard.press("Escape");

  await expect(await code.openQuickFixes(editor)).toContainText("%inner");
  await code.page.keyboard.press("Enter");
  await expect(editor).toContainText("vectorize %inner");
  await expect(code.status).toContainText(/applied \d+ steps/);
  await expect(editor.locator(".squiggly-error")).toHaveCount(0);
  await expect.poll(() => code.struckThrough(editor)).toBe("");
  await expect.poll(() => code.gutterMarks(editor, "failed")).toBe(0);
});

test("Enter ends a line, and accepts only a completion that was begun", async ({ code }) => {
  const editor = await code.open("enter.mlir", EXAMPLE);
  await expect(code.status).toContainText("applied");
  const { keyboard } = code.page;
  const suggestions = editor.locator(".suggest-widget.visible");
  await code.goTo(EXAMPLE, "transform.structured.vectorize");
  await keyboard.press("Shift+End");
  await keyboard.type("%both = transform.merge_handles %k,");
  // The run's end comes after the answer to any request for completions.
  await expect(code.status).toContainText("failed");
  await expect(suggestions).toBeHidden();
  await keyboard.press("Enter");
  await keyboard.type("%lo");
  await expect(suggestions.locator(".focused")).toContainText("%loop");
  await keyboard.press("Enter");
  await keyboard.type(" : !op");
  await expect(code.status).toContainText("applied");
  await expect(suggestions.locator(".focused")).toContainText("!op");
  await keyboard.press("Enter");
  await keyboard.type("transform.structured.vectorize");
  await expect(suggestions.locator(".focused")).toContainText("transform.structured.vectorize");
  await keyboard.press("Enter");
  await keyboard.press("Control+s");
  await expect
    .poll(() => code.read("enter.mlir"))
    .toMatch(/merge_handles %k,\n *%loop : !op\n *transform.structured.vectorize %inner :/);
});

test("a script that crashes the interpreter leaves the editor working", async ({ code }) => {
  // MLIR divides by this zero.
  const crash =
    "%low, %high, %split = transform.structured.multitile_sizes %inner\n" +
    "        {dimension = 0, target_size = 2, divisor = 0} : (!op) -> !transform.param<i64>";
  const text = EXAMPLE.replace("transform.structured.vectorize %inner : !op", crash);
  const editor = await code.open("crash.mlir", text);
  await expect(code.status).toContainText(`failed at line ${lineOf(text, "%low")}`);
  await expect(editor.locator(".squiggly-error")).toHaveCount(1);

  await code.goTo(text, "0, 0, 4]");
  await code.run("Transform: Open Payload Preview");
  await expect(code.preview).toContainText("After structured.tile_using_for ");
  await code.goTo(text, "0} :");
  await expect(code.preview).toContainText(/(Failed|Out\sof\sdate):.*crashed/);
  await code.overtype(1, "1");
  await expect(code.status).toContainText("applied");
  await expect(code.preview).toContainText("After structured.multitile_sizes");
});

test("Select Payload and Select Entry Point write the settings comment", async ({ code }) => {
  const split = EXAMPLE.indexOf("!op =");
  code.write("my models/layer.mlir", EXAMPLE.slice(0, split));
  await code.open("bare.mlir", EXAMPLE.slice(split).replace("__transform_main", "schedule"));
  await expect(code.status).toBeVisible();

  await code.run("Transform: Select Entry Point");
  await code.pick("@schedule");
  await expect(code.status).toContainText("no payload");
  await code.run("Transform: Select Payload");
  await code.pick("my models/layer.mlir");
  await expect(code.status).toContainText("applied");
  await code.page.keyboard.press("Control+s");
  await expect
    .poll(() => code.read("bare.mlir").split("\n")[0])
    .toBe('// transform-lsp: entry-point=schedule payload="my models/layer.mlir"');
});

test("the settings file may hold comments, and is checked against its schema", async ({ code }) => {
  const editor = await code.open(
    "settings/.transform-lsp.json",
    '{ /* first */ "version": 1, "timeout": "long" }',
  );
  await expect(editor.locator(".squiggly-warning").first()).toBeVisible();
  await expect(editor.locator(".squiggly-error")).toHaveCount(0);
  await code.page.keyboard.press("F8");
  await expect(editor.locator(".marker-widget")).toContainText('Expected "number"');
});

test("the walkthrough's example runs unsaved, with its names, links and marks", async ({
  code,
}) => {
  await code.run("Transform: Open Example Script");
  await expect(code.status).toContainText("applied");
  const editor = code.page.locator('.monaco-editor[data-uri^="untitled:"]');
  await code.lens(editor).filter({ hasText: "applied" }).click();
  await expect(code.preview).toContainText("vector.transfer_read");

  await code.run("Transform: Pin Preview");
  await code.goTo(EXAMPLE, "matmul =");
  await code.run("Transform: Unpin Preview");
  await expect(code.preview).toContainText("%product = linalg.matmul");
  await expect
    .poll(() => code.linesMarked(editor, "handleBackground"))
    .toEqual([expect.stringContaining("%product =")]);
  const line = lineOf(EXAMPLE, "%product =");
  await (await code.openHover(editor)).getByText(`line ${line}`, { exact: true }).click();
  await code.expectCursor(line);

  await code.goTo(EXAMPLE, "%max =");
  await expect(code.preview).toContainText(`:${lineOf(EXAMPLE, "%max =")})`);
  await code.preview.getByText("linalg.max", { exact: true }).click();
  await code.page.keyboard.press("F12");
  await expect(editor).toHaveClass(/focused/);
  await code.expectCursor(lineOf(EXAMPLE, "%relu ="));
  await code.run("View: Revert and Close Editor");
  await expect(code.preview).toContainText("Out of date: the script is closed");
});

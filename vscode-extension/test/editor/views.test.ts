import * as fs from "node:fs";
import * as path from "node:path";
import { PROJECT_FOLDER } from "../../scripts/paths";
import { EXAMPLE, expect, fixture, lineOf, test } from "../support/fixtures";

test("the Steps view picks an iteration, and hides steps that changed nothing", async ({
  code,
}) => {
  const text = fixture("loop.mlir").replace(" tile_sizes", "\n          tile_sizes");
  await code.open("loop.mlir", text);
  await code.run("Transform: Open Payload Preview");
  await code.run("Transform: Focus on Steps View");
  await expect(code.rows("Steps")).toHaveText([
    /@__transform_main/,
    /match/,
    /foreach.*\+\d+ −6.*s$/,
  ]);

  await code.rows("Steps", "foreach").locator(".monaco-tl-twistie").click();
  await code.rows("Steps", "Iteration 2").locator(".monaco-tl-twistie").click();
  await expect(code.rows("Steps", "include @mark")).toHaveCount(1);
  await code.rows("Steps", "tile_using_for").click();
  await expect(code.preview).toContainText(`loop.mlir:${lineOf(text, "%tile,")}, run 2 of 2`);
  await expect(code.preview).toContainText("tensor<4x16xf32>");
  await expect(code.rows("Handles", "%tile").first()).toContainText("linalg.exp");

  // The iteration stays chosen through an edit on another line of its statement.
  await code.run("View: Focus First Editor Group");
  await code.goTo(text, "4]");
  await code.overtype(1, "2");
  await expect(code.preview).toContainText("tensor<2x16xf32>");
  await expect(code.preview).toContainText("run 2 of 2");

  await code.page.keyboard.type("?");
  await expect(code.rows("Steps", "tile_using_for")).toHaveText([/cannot be run/]);
  await code.page.keyboard.press("Backspace");
  await expect(code.rows("Steps", "Iteration")).toHaveCount(2);

  const selected = code.rows("Steps").and(code.page.locator(".selected"));
  await expect(selected).toContainText("tile_using_for");
  await code.goTo(text, "func.func");
  await expect(selected).toHaveCount(0);

  // A row of a paused view is of the text as it was.
  await code.run("Transform: Pause Preview");
  await code.page.keyboard.press("Enter");
  await code.page.keyboard.press("Enter");
  await code.rows("Steps", "match").click();
  await code.expectCursor(lineOf(text, "%all =") + 2);
  await expect(code.preview).toContainText("After structured.match");

  await code.run("Transform: Hide Steps That Changed Nothing");
  await expect(code.rows("Steps", "match")).toHaveCount(0);
  await expect(code.rows("Steps", "foreach")).toHaveCount(1);
  await code.run("Transform: Show Steps That Changed Nothing");
  await expect(code.rows("Steps", "match")).toHaveCount(1);
});

test("the Handles view lists live and dead handles, down to their payload", async ({ code }) => {
  await code.open("handles.mlir", EXAMPLE);
  await code.goTo(EXAMPLE, "tile_using_forall");
  await code.run("Transform: Focus on Handles View");
  await expect(code.rows("Handles")).toHaveText([
    /^Live/,
    /^%grid.*scf\.forall/,
    /^%tile.*linalg\.max/,
    /^%matmul.*linalg\.matmul/,
    /^%root/,
    /^Dead/,
    /^%max.*consumed/,
  ]);
  await code.rows("Handles", /^%matmul/).click();
  await code.rows("Handles", /^linalg\.matmul.*tensor<64x128xf32>/).click();
  await code.expectCursor(lineOf(EXAMPLE, "%product ="));
});

test("the cursor in a library shows that step of the script's run", async ({ code }) => {
  const text = fixture("loop.mlir");
  const [start, end] = [
    text.indexOf("  transform.named_sequence @mark"),
    text.indexOf("  transform.named_sequence @__"),
  ];
  const library = `${text.slice(text.indexOf("!op ="), end)}}\n`;
  const declaration = "  transform.named_sequence private @mark(!op {transform.readonly})\n";
  code.write("marks (v2).mlir", library);
  const comment = '// transform-lsp: library="marks (v2).mlir"\n';
  await code.open("caller.mlir", comment + text.slice(0, start) + declaration + text.slice(end));
  await code.run("Transform: Open Payload Preview");
  await expect(code.preview).toContainText("After all of caller.mlir");

  await code.open("marks (v2).mlir");
  await code.goTo(library, 'marked"');
  await expect(code.preview).toContainText("After annotate (marks (v2).mlir:4, run 1 of 2)");
  await code.page.keyboard.type("re");
  await expect(code.preview).toContainText("{remarked}");
});

test("a script whose tab a click has replaced stays on show in its library and payload", async ({
  code,
}) => {
  // The Explorer draws only the rows that fit.
  for (const name of fs.readdirSync(code.folder).filter((file) => file.endsWith(".mlir"))) {
    fs.rmSync(path.join(code.folder, name));
  }
  fs.cpSync(path.join(PROJECT_FOLDER, "examples/library"), code.folder, { recursive: true });
  const library = code.read("library.mlir");
  await code.run("Explorer: Focus on Folders View");
  await code.page.getByRole("button", { name: "Refresh Explorer" }).click();
  await (await code.clickFile("main.mlir")).click({ position: { x: 200, y: 8 } });
  await expect(code.status).toContainText("applied");
  await code.page.keyboard.press("Control+k");
  await code.page.keyboard.press("v");
  await expect(code.preview).toContainText("After all of main.mlir");

  const editor = await code.clickFile("library.mlir");
  await expect(code.page.locator(".tab", { hasText: "main.mlir" })).toHaveCount(0);
  await code.goTo(library, "10, 32, 4]");
  await expect(code.preview).toContainText("After structured.tile_using_for (library.mlir:");
  await expect(code.status).toContainText("applied");
  await expect.poll(() => code.gutterMarks(editor, "ran")).toBeGreaterThan(3);

  await code.clickFile("payload.mlir");
  await expect(code.page.locator(".tab", { hasText: "library.mlir" })).toHaveCount(0);
  await expect(code.status).toContainText("applied");
  await code.run("Transform: Select Entry Point");
  await expect(code.page.locator(".quick-input-list")).toContainText("@tile_relu");
  await code.page.keyboard.press("Escape");
  await code.run("Transform: Next Step");
  await expect(code.preview).toContainText("After structured.vectorize (library.mlir:");
  await code.preview.getByText("scf.for", { exact: true }).first().click();
  await code.page.keyboard.press("F12");
  await expect(code.preview).toContainText("After structured.tile_using_for (library.mlir:");

  code.write("copy.mlir", code.read("payload.mlir"));
  await code.clickFile("payload.mlir");
  await code.run("Transform: Select Payload");
  await code.pick("copy.mlir");
  await expect(code.editor("main.mlir")).toContainText("payload=copy.mlir");
});

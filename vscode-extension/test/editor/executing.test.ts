import * as fs from "node:fs";
import * as path from "node:path";
import { PROJECT_FOLDER } from "../../scripts/paths";
import { expect, test } from "../support/fixtures";

const projectFile = (name: string) => fs.readFileSync(path.join(PROJECT_FOLDER, name), "utf8");

test("a wrong schedule is found by the lens, and again on saving", async ({ code }) => {
  const text = projectFile("test/numbers/wrong-jam-skewed-dependence.mlir");
  const editor = await code.open("jam.mlir", text);
  const errors = editor.locator(".squiggly-error");
  await code.lens(editor, "Verify").click();
  await expect(code.notifications).toContainText("@sweep differs: argument 0 at [2, 0]");
  await expect(errors).toHaveCount(1);

  await code.configure({ "transformLsp.verify": "onSave" });
  await code.goTo(text, "2} : !transform");
  await code.overtype(1, "4");
  await expect(code.lens(editor, "different numbers")).toContainText("(out of date)");
  await expect(errors).toHaveCount(0);
  await code.page.keyboard.press("Control+s");
  await expect(errors).toHaveCount(1);
  await code.configure({});
});

test("a schedule is timed and tuned, and a trial applies as an edit", async ({ code }) => {
  const text = projectFile("examples/knobs.mlir")
    .replace("[1, 2, 4, 8, 16]", "[1, 4]")
    .replace("[2, 4, 8, 16, 32]", "[2, 8]")
    .replace("[1, 2, 4, 8]", "[1]");
  const editor = await code.open("knobs.mlir", text);
  await code.lens(editor, "Benchmark").click();
  await expect(code.lens(editor, "same numbers")).toHaveText(
    /^(as fast|[\d.]+× \w+), same numbers$/,
  );

  await code.run("Transform: Tune the Knobs");
  await expect(code.lens(editor, "best of 4")).toBeVisible();
  const plot = code.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  await expect(plot.locator("circle")).toHaveCount(4);
  await plot.getByRole("button", { name: /^rows=4 columns=8 depth=1/ }).click();
  await expect(editor).toContainText('<"columns"> = 8 from');
  await expect(code.lens(editor, "best of 4")).toContainText("(out of date)");
  await code.run("View: Focus First Editor Group");
  await code.page.keyboard.press("Control+z");
  await expect(editor).toContainText('<"rows"> = 1 from');
  await expect(editor).toContainText('<"columns"> = 2 from');

  // All 100 candidates take long enough to cancel.
  await code.open("all-knobs.mlir", projectFile("examples/knobs.mlir"));
  await code.run("Notifications: Clear All Notifications");
  await code.run("Transform: Tune the Knobs");
  await expect(code.notifications).toContainText(/Tuning all-knobs.mlir: \d+\/100, best/);
  await code.notifications.getByRole("button", { name: "Cancel" }).click();
  await expect(plot.locator("main")).toContainText("Stopped at");
});

test("the Matchers view says why an op was passed by, and the preview shows loops", async ({
  code,
}) => {
  await code.open("matchers.mlir", projectFile("test/verdicts/matcher-shadowed.mlir"));
  await code.run("Transform: Focus on Matchers View");
  await expect(code.rows("Matchers", "linalg.fill")).toContainText(
    "not @m_red, line 76: expects dimension",
  );
  await code.rows("Matchers", "linalg.generic").first().locator(".monaco-tl-twistie").click();
  // The view is short, and only the rows in sight exist.
  await expect(code.rows("Matchers", "takes it")).toBeAttached();
  for (let row = 0; row < 2; row++) await code.page.keyboard.press("ArrowDown");
  await expect(code.rows("Matchers", "@m_mmt_f16")).toContainText("would accept it");
  await code.rows("Matchers", "@m_mmt_f16").click();
  await code.expectCursor(34);

  const text = projectFile("examples/mlp.mlir");
  await code.open("mlp.mlir", text);
  await code.goTo(text, "%mm_k,");
  await code.run("Transform: Show Loop Nests in the Preview");
  await expect(code.preview).toContainText(
    /scf.for\s125\sstep\s4\s+\/\/\sline\s77,\stile_using_for/,
  );
  await code.run("Transform: Show IR in the Preview");
  await expect(code.preview).toContainText("tensor.extract_slice");
});

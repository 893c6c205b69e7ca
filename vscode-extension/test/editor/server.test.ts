import { BUILT_SERVER } from "../../scripts/paths";
import { EXAMPLE, expect, test } from "../support/fixtures";

test("a missing server is explained, and a new setting or a restart starts one", async ({
  code,
}) => {
  await code.open("server.mlir", EXAMPLE);
  await code.run("Transform: Open Payload Preview");
  await expect(code.status).toContainText("applied");

  await code.configure({ "transformLsp.server.path": "build/none" });
  await expect(code.notifications).toContainText(`Tried ${code.folder}/build/none`);
  await expect(code.status).toContainText("stopped");
  await expect(code.preview).toContainText("Out of date: the server is not running");
  await code.notifications.getByRole("button", { name: "Open Setting" }).click();
  await expect(
    code.page.locator('.settings-editor [data-key="transformLsp.server.path"] input'),
  ).toHaveValue("build/none");
  await code.run("View: Close Editor");

  await code.configure({ "transformLsp.server.path": BUILT_SERVER });
  await expect(code.status).toContainText("applied");
  await code.run("Transform: Show Server Log");
  const log = code.page.locator(".output-view .monaco-editor");
  await log.click();
  // The log follows its end only while the cursor is there.
  await code.page.keyboard.press("Control+End");
  await code.run("Transform: Restart Server");
  await expect(log.locator(".view-line", { hasText: /Starting\s.*build\/bin/ })).toHaveCount(2);
  await expect(log).toHaveClass(/focused/);
  await expect(code.status).toContainText("applied");
  await expect(code.preview).toContainText("lines added");
  await code.run("View: Toggle Panel Visibility");
  await code.configure({});
});

test("syntax errors that another server reports too can be left to it", async ({ code }) => {
  await code.open("doubled.mlir", `func.func private @broken(i32 i32)\n${EXAMPLE}`);
  const problems = code.page.locator('[id="status.problems"]');
  await expect(problems).toHaveAttribute("aria-label", /Errors: 2/);
  await code.notifications.getByRole("button", { name: "Hide Those of transform-lsp" }).click();
  await expect(problems).toHaveAttribute("aria-label", /Errors: 1/);
  await code.configure({ "transformLsp.syntaxErrors": true });
  await expect(problems).toHaveAttribute("aria-label", /Errors: 2/);
});

import { BUILT_SERVER } from "../../scripts/paths";
import { EXAMPLE, expect, test } from "../support/fixtures";

test("a missing server is explained, and a new setting or a restart starts one", async ({
  code,
}) => {
  await code.open("server.mlir", EXAMPLE);
  await code.run("Transform: Open Payload Preview");
  await expect(code.status).toContainText("applied");

  code.configure({ "transformLsp.server.path": "build/none" });
  await expect(code.notifications).toContainText(`Tried ${code.folder}/build/none`);
  await expect(code.status).toContainText("stopped");
  await expect(code.preview).toContainText("Out of date: the server is not running");
  await code.notifications.getByRole("button", { name: "Open Setting" }).click();
  await expect(code.page.locator(".settings-editor")).toContainText("transformLsp.server.path");
  await code.run("View: Close Editor");

  code.configure({ "transformLsp.server.path": BUILT_SERVER });
  await expect(code.status).toContainText("applied");
  await code.run("Transform: Restart Server");
  await code.run("Transform: Show Server Log");
  await expect(
    code.page.locator(".output-view .view-line", { hasText: /Starting\s.*build\/bin/ }),
  ).toHaveCount(2);
  await expect(code.status).toContainText("applied");
  await expect(code.preview).toContainText("ops added");
  await code.run("View: Toggle Panel Visibility");
});

test("syntax errors can be left to another server", async ({ code }) => {
  const editor = await code.open("syntax.mlir", EXAMPLE.replace("[8, 32]", "[8, 32"));
  await expect(editor.locator(".squiggly-error").first()).toBeVisible();
  code.configure({ "transformLsp.syntaxErrors": false });
  await expect(editor.locator(".squiggly-error")).toHaveCount(0);
  code.configure({});
  await expect(editor.locator(".squiggly-error").first()).toBeVisible();
});

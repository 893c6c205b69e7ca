import * as fs from "node:fs";
import * as path from "node:path";
import { BUILT_SERVER } from "../../scripts/paths";
import { EXAMPLE, expect, test } from "../support/fixtures";

test("a missing, wrong or mute server is explained, and a new setting or a restart starts one", async ({
  code,
}) => {
  await code.open("server.mlir", EXAMPLE);
  await code.run("Transform: Open Payload Preview");
  await expect(code.status).toContainText("applied");

  await code.configure({ "transformLsp.server.path": "build/none" });
  await expect(code.notifications).toContainText(`Tried ${code.folder}/build/none`);
  await expect(code.status).toContainText("stopped");
  await expect(code.preview).toContainText("Out of date: the server is not running");
  await code.notifications.getByRole("link", { name: "Open Setting" }).click();
  await expect(
    code.page.locator('.settings-editor [data-key="transformLsp.server.path"] input'),
  ).toHaveValue("build/none");
  await code.run("View: Close Editor");

  const useProgram = async (name: string, commands: string) => {
    code.write(name, `#!/bin/sh\n${commands}\n`);
    fs.chmodSync(path.join(code.folder, name), 0o755);
    await code.configure({ "transformLsp.server.path": `\${workspaceFolder}/${name}` });
  };
  const toasts = code.notifications.locator(".notification-list-item");
  await useProgram("wrong", 'echo "no [such](command:x) option" >&2; exit 3');
  await expect(toasts).toHaveText([/wrong did not start.*status 3.*\[such\] \(command:x\) option/]);
  await useProgram("mute", 'touch "$0.ran"; exec sleep 3600');
  await expect.poll(() => fs.existsSync(path.join(code.folder, "mute.ran"))).toBe(true);

  await useProgram("real", `echo $$ > "$0.pid"; exec "${BUILT_SERVER}"`);
  await expect(code.status).toContainText("applied");
  await expect(toasts).toHaveCount(0);
  const expectNewServer = async (cause: (pid: number) => unknown) => {
    const pid = code.read("real.pid");
    await cause(Number.parseInt(pid));
    await expect.poll(() => code.read("real.pid")).not.toMatch(new RegExp(`^(${pid})?$`));
    await expect(code.status).toContainText("applied");
  };
  await expectNewServer((pid) => process.kill(pid, "SIGKILL"));

  await code.run("Transform: Show Server Log");
  const log = code.page.locator(".output-view .monaco-editor");
  await log.click();
  // The log follows its end only while the cursor is there.
  await code.page.keyboard.press("Control+End");
  await expectNewServer(() => code.run("Transform: Restart Server"));
  await expect(log).toContainText(/Starting\s.*\/real/);
  await expect(log).toHaveClass(/focused/);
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

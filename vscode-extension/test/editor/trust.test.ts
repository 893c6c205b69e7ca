import * as fs from "node:fs";
import * as path from "node:path";
import { BUILT_SERVER } from "../../scripts/paths";
import { EXAMPLE, expect, test } from "../support/fixtures";

test.use({ askForTrust: true });

test("a folder chooses the server and the driver only once it is trusted", async ({ code }) => {
  const wrapper = path.join(code.folder, "server.sh");
  code.write("server.sh", `#!/bin/sh\necho "$@" > "$0.ran"\nexec "${BUILT_SERVER}" --stdio\n`);
  fs.chmodSync(wrapper, 0o755);
  // The real server would refuse to start with any of these but the path.
  const settings = {
    "transformLsp.server.path": wrapper,
    "transformLsp.server.args": ["--from-the-folder"],
    "transformLsp.server.dialectPlugins": ["/dialect.so"],
    "transformLsp.server.passPlugins": ["/pass.so"],
    // No script is applied with this one.
    "transformLsp.driver.path": "false",
  };
  code.write(".vscode/settings.json", JSON.stringify(settings));
  await code.page.reload();
  await expect(code.page.locator(".statusbar")).toContainText("Restricted Mode");

  await code.open("untrusted.mlir", EXAMPLE);
  await expect(code.status).toContainText("applied");
  expect(code.read("server.sh.ran")).toBe("");

  await code.run("Workspaces: Manage Workspace Trust");
  await code.page
    .locator(".workspace-trust-editor")
    .getByRole("button", { name: "Trust", exact: true })
    .click();
  await expect
    .poll(() => code.read("server.sh.ran"))
    .toBe(
      "--stdio --load-dialect-plugin /dialect.so --load-pass-plugin /pass.so --from-the-folder\n",
    );
});

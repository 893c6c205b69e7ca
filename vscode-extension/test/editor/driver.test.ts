import * as fs from "node:fs";
import * as path from "node:path";
import { EXAMPLE, expect, test } from "../support/fixtures";

test("Select Driver is offered for a RUN line's program, which waits for the choice", async ({
  code,
}) => {
  code.write("build/bin/my-opt", '#!/bin/sh\nexec mlir-opt-22 "$@"\n');
  fs.chmodSync(path.join(code.folder, "build/bin/my-opt"), 0o755);
  await code.open("own.mlir", `// RUN: my-opt %s --transform-interpreter\n${EXAMPLE}`);
  await expect(code.notifications).toContainText("RUN line uses my-opt");
  await expect(code.status).toContainText("uses my-opt");

  await code.notifications.getByRole("button", { name: "Select Driver" }).click();
  await code.pick("build/bin/my-opt");
  await expect(code.status).toContainText("applied");
  expect(JSON.parse(code.read(".vscode/settings.json"))).toMatchObject({
    "transformLsp.driver.path": "build/bin/my-opt",
  });

  await code.run("Transform: Select Driver");
  await code.pick("No driver");
  await expect(code.status).toContainText("uses my-opt");
});

test("Select Payload lists first the files whose RUN lines name the script", async ({ code }) => {
  const split = EXAMPLE.indexOf("!op =");
  const line = "// RUN: air-opt %s -air-transform=filename=%S/named.mlir\n";
  code.write("found/a.mlir", "");
  for (const name of ["y", "z"]) code.write(`found/${name}.mlir`, line + EXAMPLE.slice(0, split));
  await code.open("found/named.mlir", EXAMPLE.slice(split));
  await expect(code.status).toContainText("applied");

  await code.run("Transform: Select Payload");
  const rows = code.page.locator(".quick-input-widget .monaco-list-row .label-name");
  for (const [index, name] of ["y.mlir", "z.mlir", "a.mlir"].entries()) {
    await expect(rows.nth(index)).toHaveText(name);
  }
});

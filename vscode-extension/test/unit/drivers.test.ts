import assert from "node:assert/strict";
import { test } from "node:test";
import { findDrivers, isPlainName } from "../../src/model/drivers";

const PROGRAMS: Record<string, string[]> = {
  "/usr/bin": ["ls", "mlir-opt-22", "my-opt-3"],
  "/bin": ["mlir-opt-22"],
  "/project/build/bin": ["my-opt", "other-opt"],
  ".": ["stray-opt"],
};

function settingsFor(workspaceFolder: string | undefined): string[] {
  return findDrivers("my-opt", {
    workspaceFolder,
    searchPath: ".:/usr/bin:/bin",
    programsIn: (folder, wanted) => (PROGRAMS[folder] ?? []).filter(wanted),
  }).map(({ setting }) => setting);
}

test("the RUN line's program comes first, and a build before an installation", () => {
  assert.deepEqual(settingsFor("/project"), [
    "build/bin/my-opt",
    "my-opt-3",
    "build/bin/other-opt",
    "mlir-opt-22",
  ]);
});

test("an untrusted folder's programs are not offered", () => {
  assert.deepEqual(settingsFor(undefined), ["my-opt-3", "mlir-opt-22"]);
});

test("a name that would make a link is not shown", () => {
  assert.ok(isPlainName("iree-opt"));
  assert.ok(!isPlainName("[run](command:x)-opt"));
});

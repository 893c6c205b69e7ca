import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { BUILT_SERVER } from "../../scripts/paths";
import snippets from "../../snippets/mlir.json";

/** With each field as it is proposed. */
function fill(lines: string | string[]): string {
  const values = new Map<string, string>();
  const text = [lines].flat().join("\n");
  for (const [, field = "", value = ""] of text.matchAll(/\$\{(\d):([^}]*)\}/g)) {
    values.set(field, value);
  }
  return text.replace(/\$\{(\d)[^}]*\}/g, (_, field: string) => values.get(field) ?? "");
}

test("the payload snippets verify", () => {
  const payloads = Object.entries(snippets).filter(([name]) => name.endsWith(" payload"));
  assert.equal(payloads.length, 5);
  const input = payloads.map(([, { body }]) => fill(body)).join("\n");
  const checked = spawnSync(BUILT_SERVER, ["--check", "-"], { input, encoding: "utf8" });
  assert.equal(checked.status, 0, checked.stdout + checked.stderr);
  const broken = input.replace("arith.mulf", "arith.muli");
  assert.equal(spawnSync(BUILT_SERVER, ["--check", "-"], { input: broken }).status, 1);
});

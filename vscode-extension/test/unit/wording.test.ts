import assert from "node:assert/strict";
import { test } from "node:test";
import type { Run, Status } from "../../src/model/protocol";
import { asPlainText, describeStatus, describeStep, duration } from "../../src/model/wording";
import { range, SCRIPT, step } from "../support/samples";

test("a step's row gives its outcome, op counts and time", () => {
  const added = [
    { name: "scf.for", count: 2 },
    { name: "scf.yield", count: 2 },
  ];
  const removed = [{ name: "linalg.exp", count: 1 }];
  assert.equal(describeStep(step(1, 0, { added, removed })), "+4 −1 · 1.0 ms");
  assert.equal(describeStep(step(1, 0, { outcome: "stopped" })), "cannot be run · 1.0 ms");
  assert.deepEqual([0.04, 90.4, 2500].map(duration), ["<0.1 ms", "90 ms", "2.5 s"]);
});

test("the status item shows the worst section, and hides without a script", () => {
  const status: Status = { uri: SCRIPT, version: 1, run: 1, state: "idle", runs: [] };
  const runs: Run[] = [
    { range: range(0, 0), status: "applied", steps: 1 },
    { range: range(9, 0), status: "failed", steps: 1, reason: "too big" },
  ];
  assert.equal(describeStatus(status), undefined);
  assert.equal(describeStatus({ ...status, state: "running" })?.text, "$(loading~spin) running");
  assert.deepEqual(describeStatus({ ...status, runs, summary: "failed at line 77" }), {
    text: "$(error) failed at line 77",
    tooltip: "too big",
    failed: true,
  });
});

test("quoted text makes no link and no icon", () => {
  assert.equal(asPlainText("[x](command:quit) $(bug) f(x)"), "[x] (command:quit) $ (bug) f(x)");
});

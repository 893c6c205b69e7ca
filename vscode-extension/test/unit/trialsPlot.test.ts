import assert from "node:assert/strict";
import { test } from "node:test";
import type { Trial } from "../../src/model/protocol";
import { plotTrials } from "../../src/model/trialsPlot";

const same = (milliseconds: number): Trial => ({
  choices: "n=1",
  status: "same",
  finalist: false,
  milliseconds,
});
const plot = (trials: Trial[], best?: number) =>
  plotTrials({ uri: "", running: true, planned: 4, trials, best });

test("a faster trial lies lower, on a logarithmic scale", () => {
  const heights = [...plot([same(100), same(10), same(1)], 2).matchAll(/cy="([\d.]+)"/g)].map(
    (found) => Math.round(Number(found[1])),
  );
  assert.deepEqual(heights, [30, 94, 158]);
});

test("one trial, or none with a time, still has a place", () => {
  const failed: Trial = { choices: "n=0", status: "failed", finalist: false, reason: "no" };
  for (const trials of [[], [same(2)], [failed]])
    assert.doesNotMatch(plot(trials), /NaN|Infinity|undefined/);
});

test("a knob's name and a reason stay text", () => {
  const choices = '"><img src=x onerror=alert(1)>';
  const drawn = plot(
    [
      { ...same(1), choices },
      { choices, status: "differs", finalist: false, reason: "<b>" },
    ],
    0,
  );
  assert.doesNotMatch(drawn, /<img|<b>/);
});

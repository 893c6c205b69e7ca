import assert from "node:assert/strict";
import { test } from "node:test";
import { unpackOps } from "../../src/model/previewOps";
import { range, SCRIPT } from "../support/samples";

test("ten numbers give an op, with or without a maker and a source", () => {
  const numbers = [7, 0, 1, 2, 3, 4, 1, 5, 6, 8, 2, 11, -1, -2, -3, -3, -2, -5, -6, -8];
  assert.deepEqual(unpackOps(numbers, ["untitled:other", SCRIPT]), [
    {
      id: 7,
      madeBy: undefined,
      range: range(1, 2, 3, 4),
      source: { uri: SCRIPT, range: range(5, 6, 5, 8) },
    },
    { id: 9, madeBy: 11, range: range(0, 0, 0, 1), source: undefined },
  ]);
});

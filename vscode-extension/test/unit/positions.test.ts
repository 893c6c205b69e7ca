import assert from "node:assert/strict";
import { test } from "node:test";
import { innermostOnLine, shiftPosition } from "../../src/model/positions";
import { range } from "../support/samples";

const at = { line: 5, character: 10 };

test("a position moves with the text before it", () => {
  assert.deepEqual(shiftPosition(at, range(1, 0), "a\r\nb\n"), { line: 7, character: 10 });
  assert.deepEqual(shiftPosition(at, range(5, 2, 5, 4), "abc"), { line: 5, character: 11 });
  assert.deepEqual(shiftPosition(at, range(5, 4), "\n  "), { line: 6, character: 8 });
  assert.deepEqual(shiftPosition(at, range(3, 7, 5, 0), ""), { line: 3, character: 17 });
});

test("an edit after a position leaves it alone", () => {
  assert.deepEqual(shiftPosition(at, range(5, 11, 9, 0), "\n"), at);
});

test("a position in replaced text keeps its line if that is still there", () => {
  assert.deepEqual(shiftPosition(at, range(0, 0, 9, 0), "\n".repeat(9)), at);
  assert.deepEqual(shiftPosition(at, range(4, 2, 9, 0), ""), { line: 4, character: 2 });
});

test("the innermost range on a line wins, wherever on the line it starts", () => {
  const ranges = [range(0, 0, 9, 1), range(2, 8, 3, 4)];
  const find = (line: number) => innermostOnLine(ranges, line, (item) => item);
  assert.deepEqual([2, 4, 10].map(find), [ranges[1], ranges[0], undefined]);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { Bookmark, type Change } from "../../src/model/bookmark";
import { range, SCRIPT } from "../support/samples";

/** The line on which a bookmark at the end of "  b" lies after the changes. */
function lineAfter(changes: Change[], lines: string[]): number {
  const bookmark = new Bookmark(SCRIPT, { line: 1, character: 3 }, (at) => ["a", "  b", "c"][at]);
  bookmark.follow(changes, (at) => lines[at]);
  return bookmark.position.line;
}

test("a bookmark follows a line that is moved, or that makes way for another", () => {
  const up = [
    { range: range(1, 3), text: "\na" },
    { range: range(0, 0, 1, 0), text: "" },
  ];
  assert.equal(lineAfter(up, ["  b", "a", "c"]), 0);
  const passed = [
    { range: range(2, 1), text: "\nb" },
    { range: range(1, 0, 2, 0), text: "" },
  ];
  assert.equal(lineAfter(passed, ["a", "c", "b"]), 2);
});

test("a bookmark stays on a line that is edited, copied or ended", () => {
  assert.equal(lineAfter([{ range: range(1, 2), text: "x" }], ["a", "  xb", "b"]), 1);
  assert.equal(lineAfter([{ range: range(0, 0), text: "b\n" }], ["b", "a", "  b", "c"]), 2);
  assert.equal(lineAfter([{ range: range(1, 3), text: "\n" }], ["a", "  b", "", "c"]), 1);
});

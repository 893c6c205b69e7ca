import assert from "node:assert/strict";
import { test } from "node:test";
import {
  firstChangedLine,
  HEADER_LINES,
  headerOf,
  nextContent,
  type PreviewContent,
  type PreviewMode,
} from "../../src/model/previewContent";
import { previewResult, range, SCRIPT } from "../support/samples";

const good = nextContent(undefined, { script: SCRIPT, run: 1, result: previewResult() });
const failed = previewResult({ status: "failed", reason: "too big\nnote: here", after: "junk" });
const header = (content: PreviewContent, mode: PreviewMode = "full") =>
  headerOf(content, mode, { pinned: false, paused: false });

test("the header names the step and counts what it changed", () => {
  assert.equal(
    header(good),
    "// After structured.pad (tile it.mlir:5)\n// 2 lines added, 1 removed\n",
  );
});

test("the header names the iteration and the holds", () => {
  const answer = {
    script: SCRIPT,
    run: 1,
    result: previewResult(),
    execution: { index: 1, of: 3 },
  };
  assert.match(
    headerOf(nextContent(undefined, answer), "full", { pinned: true, paused: true }),
    /^\/\/ \[paused\] \[pinned\] After .*:5, run 2 of 3\)\n/,
  );
});

test("a diff against the original counts from the original", () => {
  const result = previewResult({ original: "", originalOps: [] });
  const content = nextContent(undefined, { script: SCRIPT, run: 1, result });
  assert.match(header(content, "diffOriginal"), /3 lines added, 0 removed since the original/);
});

test("an edit that fails keeps the last good payload, through further failures too", () => {
  const once = nextContent(good, { script: SCRIPT, run: 2, result: failed });
  const twice = nextContent(once, { script: SCRIPT, run: 2, result: failed });
  assert.equal(twice.after, good.after);
  assert.match(header(twice), /\/\/ Out of date: too big\n$/);
  assert.equal(header(twice).split("\n").length - 1, HEADER_LINES);
  assert.equal(
    nextContent(twice, { script: SCRIPT, run: 3, result: previewResult() }).state,
    "current",
  );
});

test("walking to a failing step shows the payload that it found", () => {
  const content = nextContent(good, { script: SCRIPT, run: 1, result: failed });
  assert.equal(content.after.text, failed.before);
  assert.match(header(content), /^\/\/ Before structured\.pad.*\n\/\/ Failed: too big\n$/);
});

test("one script's payload is never kept for another", () => {
  const result = previewResult({
    status: "unavailable",
    reason: "no payload",
    before: "",
    step: undefined,
  });
  const content = nextContent(good, { script: "untitled:Untitled-1", run: 2, result });
  assert.equal(header(content) + content.after.text, "// Untitled-1\n// Not run: no payload\n");
});

test("the first change is looked for among the ops, not the aliases above them", () => {
  const after = { text: "#map = 1\nf\nb\n", ops: [{ id: 1, range: range(1, 0) }] };
  assert.equal(firstChangedLine(good.before, after), 2);
  assert.equal(firstChangedLine(after, after), undefined);
});

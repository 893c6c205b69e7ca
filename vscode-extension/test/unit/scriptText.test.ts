import assert from "node:assert/strict";
import { test } from "node:test";
import type { Handle } from "../../src/model/protocol";
import { handlesNamed, holdsScript, valueNameAt } from "../../src/model/scriptText";

test("a payload file is told from a script", () => {
  assert.equal(holdsScript("\n  transform.sequence failures(propagate) {"), true);
  assert.equal(holdsScript('"transform.yield"() : () -> ()'), true);
  assert.equal(holdsScript("// for transform.sequence\nwinograd.input_transform.x"), false);
});

test("the name at the cursor is found outside strings and comments", () => {
  const line = 'f %loops#1, "%s" // %c';
  const names = [0, 2, 10, 14, 21].map((column) => valueNameAt(line, column));
  assert.deepEqual(names, [undefined, "%loops#1", "%loops#1", undefined, undefined]);
});

test("the name of a group stands for all its results", () => {
  const handles = ["%l#0", "%l#1", "%loop"].map((name) => ({ name }) as Handle);
  assert.deepEqual(handlesNamed(handles, "%l"), handles.slice(0, 2));
  assert.deepEqual(handlesNamed(handles, "%l#1"), handles.slice(1, 2));
});

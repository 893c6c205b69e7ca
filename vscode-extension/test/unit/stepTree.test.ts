import assert from "node:assert/strict";
import { test } from "node:test";
import { isEventful, iterationsOf, StepTree } from "../../src/model/stepTree";
import { range, SCRIPT, step } from "../support/samples";

const secondTile = step(8, 4, { iteration: 1, changedPayload: true });
const loop = step(3, 2, {
  location: { uri: SCRIPT, range: range(2, 4, 6, 5) },
  children: [
    step(4, 3),
    step(5, 4, { changedPayload: true }),
    step(7, 3, { iteration: 1 }),
    secondTile,
  ],
});
const failure = step(9, 7, { outcome: "silenceableFailure" });
const tree = new StepTree([step(1, 0, { children: [step(2, 1), loop, failure] })]);

function walk(direction: 1 | -1, eventfulOnly: boolean): number[] {
  const ids: number[] = [];
  for (let next; (next = tree.neighbour(ids.at(-1), direction, eventfulOnly));) ids.push(next.id);
  return ids;
}

test("stepping visits every step but the root, in both directions", () => {
  assert.deepEqual(walk(1, false), [2, 3, 4, 5, 7, 8, 9]);
  assert.deepEqual(walk(-1, false), [9, 8, 7, 5, 4, 3, 2]);
});

test("hiding steps that changed nothing keeps failures and the parents of changes", () => {
  assert.deepEqual(walk(1, true), [3, 5, 8, 9]);
  assert.equal(isEventful(step(2, 1)), false);
  assert.equal(tree.neighbour(4, 1, true)?.id, 5);
});

test("children are grouped by iteration", () => {
  const ids = iterationsOf(loop).map((group) => group.map(({ id }) => id));
  assert.deepEqual(ids, [
    [4, 5],
    [7, 8],
  ]);
});

test("an anchor names one execution, from anywhere on its line", () => {
  const anchor = tree.anchorOf(secondTile);
  assert.equal(anchor.execution, 1);
  assert.equal(tree.resolve(anchor), secondTile);
  assert.equal(tree.resolve({ ...anchor, position: { line: 4, character: 0 } }), secondTile);
});

test("an anchor falls back to the last execution, and never to another file", () => {
  const anchor = tree.anchorOf(secondTile);
  assert.equal(tree.resolve({ ...anchor, execution: 5 }), secondTile);
  assert.equal(tree.resolve({ ...anchor, uri: "file:///other.mlir" }), undefined);
});

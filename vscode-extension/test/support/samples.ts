import type { PreviewResult, Range, Step } from "../../src/model/protocol";

export const SCRIPT = "file:///models/tile%20it.mlir";

export function range(line: number, character: number, endLine = line, end = character): Range {
  return { start: { line, character }, end: { line: endLine, character: end } };
}

/** A successful step on one line of SCRIPT that changed nothing. */
export function step(id: number, line: number, more: Partial<Step> = {}): Step {
  return {
    id,
    opName: "transform.structured.pad",
    location: { uri: SCRIPT, range: range(line, 4, line, 60) },
    nameRange: range(line, 10, line, 30),
    sequence: "main",
    iteration: 0,
    outcome: "success",
    milliseconds: 1,
    changedPayload: false,
    payloadOps: 3,
    added: [],
    removed: [],
    rejections: 0,
    killed: [],
    children: [],
    ...more,
  };
}

/** A step on line 5 that replaces the op `a` by `b` and `c`. */
export function previewResult(more: Partial<PreviewResult> = {}): PreviewResult {
  const first = [1, 0, 0, 0, 0, 1, -1, 0, 0, 0];
  const onNextLine = (idsFurther: number) => [idsFurther, 0, 1, 0, 1, 0, 0, 0, 0, 0];
  return {
    version: 1,
    status: "applied",
    before: "f\na\n",
    after: "f\nb\nc\n",
    beforeOps: [first, onNextLine(1)].flat(),
    afterOps: [first, onNextLine(2), onNextLine(1)].flat(),
    files: [SCRIPT],
    step: step(2, 4),
    ...more,
  };
}

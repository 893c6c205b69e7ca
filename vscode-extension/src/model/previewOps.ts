import type { Location, PayloadId, Range, StepId } from "./protocol";

const NUMBERS_PER_OP = 10;

export interface PreviewOp {
  id: PayloadId;
  range: Range;
  madeBy?: StepId;
  source?: Location;
}

/** Reads a list of ops as `transform/preview` sends it. */
export function unpackOps(differences: readonly number[], files: readonly string[]): PreviewOp[] {
  const numbers: number[] = [];
  for (const difference of differences)
    numbers.push(difference + (numbers.at(-NUMBERS_PER_OP) ?? 0));
  return Array.from({ length: numbers.length / NUMBERS_PER_OP }, (_, index) => {
    const at = (field: number) => numbers[index * NUMBERS_PER_OP + field] ?? 0;
    const place = (line: number, column: number) => ({ line: at(line), character: at(column) });
    const uri = files[at(6)];
    return {
      id: at(0),
      madeBy: at(1) === 0 ? undefined : at(1),
      range: { start: place(2, 3), end: place(4, 5) },
      source:
        uri === undefined ? undefined : { uri, range: { start: place(7, 8), end: place(7, 9) } },
    };
  });
}

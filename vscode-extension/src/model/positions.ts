import type { Position, Range } from "./protocol";

export function compare(a: Position, b: Position): number {
  return a.line - b.line || a.character - b.character;
}

/** Where `position` lies once `range` is replaced by `text`. */
export function shiftPosition(position: Position, range: Range, text: string): Position {
  if (compare(position, range.start) < 0) return position;
  if (compare(position, range.end) < 0) {
    // A formatter replaces many lines at once, and the line number is then the best guess.
    const lastLine = range.start.line + text.split(/\r\n|\r|\n/).length - 1;
    return position.line > range.start.line && position.line <= lastLine ? position : range.start;
  }
  const lines = text.split(/\r\n|\r|\n/);
  const endLine = range.start.line + lines.length - 1;
  const endCharacter =
    (lines.length === 1 ? range.start.character : 0) + (lines.at(-1) ?? "").length;
  return position.line === range.end.line
    ? { line: endLine, character: endCharacter + position.character - range.end.character }
    : { line: endLine + position.line - range.end.line, character: position.character };
}

/** The last item whose lines include `line`: the innermost, if outer items come first. */
export function innermostOnLine<T>(
  items: readonly T[],
  line: number,
  rangeOf: (item: T) => Range,
): T | undefined {
  return items.findLast((item) => {
    const { start, end } = rangeOf(item);
    return start.line <= line && line <= end.line;
  });
}

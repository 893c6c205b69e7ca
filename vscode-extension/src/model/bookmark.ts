import { shiftPosition } from "./positions";
import type { Position, Range } from "./protocol";

export interface Change {
  range: Range;
  text: string;
}

/** A document's line, or nothing past its end. */
export type LineReader = (line: number) => string | undefined;

/** A place in a document that stays with its text through edits. */
export class Bookmark {
  private line: string | undefined;

  constructor(
    readonly uri: string,
    public position: Position,
    lineAt: LineReader,
  ) {
    this.line = lineAt(position.line);
  }

  /** `lineAt` reads the text after the changes. */
  follow(changes: readonly Change[], lineAt: LineReader): void {
    const { character } = this.position;
    for (const { range, text } of changes) {
      const shifted = shiftPosition(this.position, range, text);
      this.position = { line: shifted.line, character: shifted.character };
    }
    const moved = this.findMovedLine(changes, lineAt);
    if (moved !== undefined) this.position = { line: moved, character };
    this.line = lineAt(this.position.line);
  }

  /** An editor moves a line by deleting it and inserting it again, perhaps indented anew. */
  private findMovedLine(changes: readonly Change[], lineAt: LineReader): number | undefined {
    const wanted = this.line?.trim();
    const here = this.position.line;
    if (!wanted || lineAt(here)?.trim() === wanted) return undefined;
    const inserted = changes.reduce((sum, { text }) => sum + text.split("\n").length - 1, 0);
    if (inserted === 0) return undefined;
    const first = changes.reduce((least, { range }) => Math.min(least, range.start.line), here);
    const last = changes.reduce((most, { range }) => Math.max(most, range.end.line), here);
    let nearest: number | undefined;
    for (let line = first; line <= last + inserted; line++) {
      const isNearer = nearest === undefined || Math.abs(line - here) < Math.abs(nearest - here);
      if (isNearer && lineAt(line)?.trim() === wanted) nearest = line;
    }
    return nearest;
  }
}

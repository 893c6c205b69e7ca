import { type PreviewOp, unpackOps } from "./previewOps";
import type { PreviewResult } from "./protocol";
import { fileName, firstLine, shortOpName } from "./wording";

export type PreviewMode = "full" | "diffPrevious" | "diffOriginal";

/** The lines above the payload. Their number is fixed, so a change of state moves no text. */
export const HEADER_LINES = 2;

export interface Pane {
  text: string;
  ops: readonly PreviewOp[];
}

/** What the preview holds. */
export interface PreviewContent {
  script: string;
  /** The analysis of the script that the panes come from. */
  run: number;
  title: string;
  /** `current`: the panes are what was asked for. `outOfDate`: they are an earlier answer. */
  state: "current" | "outOfDate" | "failed" | "unavailable";
  reason: string;
  before: Pane;
  after: Pane;
  original?: Pane;
}

export interface PreviewAnswer {
  script: string;
  run: number;
  result: PreviewResult;
  /** Set if the step's statement ran more than once; `index` counts from 0. */
  execution?: { index: number; of: number };
}

function titleOf({ script, result, execution }: PreviewAnswer): string {
  if (!result.step) {
    return result.status === "applied" ? `After all of ${fileName(script)}` : fileName(script);
  }
  const { opName, location } = result.step;
  const when = result.status === "applied" ? "After" : "Before";
  const which = execution ? `, run ${execution.index + 1} of ${execution.of}` : "";
  const place = `${fileName(location.uri)}:${location.range.start.line + 1}`;
  return `${when} ${shortOpName(opName)} (${place}${which})`;
}

export function markOutOfDate(content: PreviewContent, reason: string): PreviewContent {
  return content.after.text === "" ? content : { ...content, state: "outOfDate", reason };
}

/**
 * An error that an edit brought keeps the last good panes. One that the user walked to, in a run
 * that is already on show, gives the payload as the failing step found it.
 */
export function nextContent(
  shown: PreviewContent | undefined,
  answer: PreviewAnswer,
): PreviewContent {
  const { script, run, result } = answer;
  const reason = firstLine(result.reason ?? "");
  const applied = result.status === "applied";
  if (!applied && shown?.script === script && shown.after.text !== "") {
    const wasGood = shown.state === "current" || shown.state === "outOfDate";
    if (result.before === "" || (wasGood && shown.run !== run)) return markOutOfDate(shown, reason);
  }
  const pane = (text: string, ops: number[] = []) => ({ text, ops: unpackOps(ops, result.files) });
  const before = pane(result.before, result.beforeOps);
  return {
    script,
    run,
    title: titleOf(answer),
    state: result.status === "applied" ? "current" : result.status,
    reason,
    before,
    after: applied ? pane(result.after, result.afterOps) : before,
    original: result.original === undefined ? undefined : pane(result.original, result.originalOps),
  };
}

export function basePane(content: PreviewContent, mode: PreviewMode): Pane {
  return mode === "diffOriginal" ? (content.original ?? content.before) : content.before;
}

/** The ops of `pane` that `other` lacks. */
export function opsOnlyIn(pane: Pane, other: Pane): PreviewOp[] {
  const known = new Set(other.ops.map((op) => op.id));
  return pane.ops.filter((op) => !known.has(op.id));
}

/** The first line of the payload that differs from `base`, if any does. */
export function firstChangedLine(base: Pane, after: Pane): number | undefined {
  const old = new Set(base.text.split("\n"));
  // New aliases come first in the text, but the ops are what the reader is after.
  const start = after.ops[0]?.range.start.line ?? 0;
  const line = after.text.split("\n").findIndex((text, i) => i >= start && !old.has(text));
  return line < 0 ? undefined : line;
}

/** A line that only moved, or went into a loop, does not count. */
function countLinesOnlyIn(pane: Pane, other: Pane): number {
  const linesOf = ({ text }: Pane) => text.split("\n").map((line) => line.trim());
  const surplus = new Map<string, number>();
  for (const line of linesOf(pane)) surplus.set(line, (surplus.get(line) ?? 0) + 1);
  for (const line of linesOf(other)) surplus.set(line, (surplus.get(line) ?? 0) - 1);
  return [...surplus.values()].reduce((sum, count) => sum + Math.max(count, 0), 0);
}

function describeState(content: PreviewContent, mode: PreviewMode): string {
  if (content.state === "outOfDate") return `Out of date: ${content.reason}`;
  if (content.state === "failed") return `Failed: ${content.reason}`;
  if (content.state === "unavailable") return `Not run: ${content.reason}`;
  const base = basePane(content, mode);
  const since = base === content.original ? " since the original" : "";
  if (base.text === content.after.text) return `No change${since}`;
  const added = countLinesOnlyIn(content.after, base);
  const removed = countLinesOnlyIn(base, content.after);
  if (added + removed === 0) return `Lines moved${since}`;
  return `${added} ${added === 1 ? "line" : "lines"} added, ${removed} removed${since}`;
}

/** Both sides of a diff get the same header, so that it is no difference. */
export function headerOf(
  content: PreviewContent,
  mode: PreviewMode,
  flags: { pinned: boolean; paused: boolean },
): string {
  const marks = (flags.paused ? "[paused] " : "") + (flags.pinned ? "[pinned] " : "");
  return `// ${marks}${content.title}\n// ${describeState(content, mode)}\n`;
}

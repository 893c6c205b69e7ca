import * as vscode from "vscode";
import { Component } from "../editor/component";
import { normalUri, toRange } from "../editor/conversions";
import {
  firstChangedLine,
  HEADER_LINES,
  opsOnlyIn,
  type Pane,
  type PreviewContent,
} from "../model/previewContent";
import type { PreviewOp } from "../model/previewOps";
import type { Location, PayloadId } from "../model/protocol";
import type { Session } from "../session/session";
import { PREVIEW_SCHEME } from "./documents";
import type { Preview } from "./preview";

const color = (id: string) => new vscode.ThemeColor(id);

/** A loop's first line stands for it; its body has ops of its own. */
function firstLineOf(op: PreviewOp): vscode.Range {
  return toRange({ start: op.range.start, end: op.range.start }, HEADER_LINES);
}

/** Marks new ops in the preview, and the ops of the handle under the cursor there and in the source. */
export class PayloadMarks extends Component {
  private readonly held = this.own(
    vscode.window.createTextEditorDecorationType({
      isWholeLine: true,
      backgroundColor: color("transformLsp.handleBackground"),
      overviewRulerColor: color("editorOverviewRuler.findMatchForeground"),
      overviewRulerLane: vscode.OverviewRulerLane.Center,
    }),
  );
  private readonly added = this.own(
    vscode.window.createTextEditorDecorationType({
      isWholeLine: true,
      backgroundColor: color("transformLsp.newOpBackground"),
      overviewRulerColor: color("editorOverviewRuler.addedForeground"),
      overviewRulerLane: vscode.OverviewRulerLane.Left,
    }),
  );
  private readonly faded = this.own(
    vscode.window.createTextEditorDecorationType({ opacity: "0.55" }),
  );

  /** What the preview was last scrolled for. */
  private revealed: { script: string; run: number; title: string; heldLine?: number } | undefined;

  constructor(
    private readonly session: Session,
    private readonly preview: Preview,
  ) {
    super();
    for (const event of [session.onDidChange, preview.onDidChange]) {
      this.listen(event, () => {
        this.update();
      });
    }
  }

  private update(): void {
    const { snapshot, heldBecause, isWaiting } = this.session;
    const { content } = this.preview;
    if (content?.script !== this.revealed?.script) this.revealed = undefined;
    const handles = heldBecause === undefined && !isWaiting ? (snapshot?.underCursor ?? []) : [];
    const holdings = handles.flatMap((handle) => handle.holding ?? []);
    // Payload ids mean nothing outside their run.
    const sameRun = content?.run === snapshot?.run;
    const ids = new Set(sameRun ? holdings.flatMap((holding) => holding.ids) : []);

    // A holding lists its first few ops only; the preview knows where the others came from.
    const previewOps = content ? [...content.before.ops, ...content.after.ops] : [];
    const sources = [
      ...holdings.flatMap((holding) => holding.items),
      ...previewOps.filter((op) => ids.has(op.id)),
    ].flatMap((op) => op.source ?? []);

    for (const editor of vscode.window.visibleTextEditors) {
      const pane = this.preview.paneOf(editor.document);
      if (pane) this.markPreview(editor, pane, ids);
      else if (editor.document.uri.scheme !== PREVIEW_SCHEME) this.markSource(editor, sources);
    }
  }

  private markSource(editor: vscode.TextEditor, sources: readonly Location[]): void {
    const uri = editor.document.uri.toString();
    const here = sources.filter((source) => normalUri(source.uri) === uri);
    const lines = new Set(here.map((source) => source.range.start.line));
    editor.setDecorations(
      this.held,
      [...lines].map((line) => new vscode.Range(line, 0, line, 0)),
    );
  }

  private markPreview(editor: vscode.TextEditor, pane: Pane, ids: ReadonlySet<PayloadId>): void {
    const { content, mode } = this.preview;
    if (!content) return;
    const held = pane.ops.filter((op) => ids.has(op.id)).map(firstLineOf);
    const added = mode === "full" ? opsOnlyIn(pane, content.before) : [];
    const payload = new vscode.Range(HEADER_LINES, 0, editor.document.lineCount, 0);
    editor.setDecorations(this.held, held);
    editor.setDecorations(this.added, added.filter((op) => !ids.has(op.id)).map(firstLineOf));
    editor.setDecorations(this.faded, content.state === "outOfDate" ? [payload] : []);
    if (pane === content.after) this.reveal(editor, content, held[0]?.start.line);
  }

  /** Scrolls when the user goes to another step or handle, and never for an edit. */
  private reveal(editor: vscode.TextEditor, content: PreviewContent, heldLine?: number): void {
    const last = this.revealed;
    this.revealed = { script: content.script, run: content.run, title: content.title, heldLine };
    if (last && last.run !== content.run) return;
    let line = heldLine;
    if (last?.title !== content.title) {
      const changed = firstChangedLine(content.before, content.after);
      if (changed !== undefined) line ??= changed + HEADER_LINES;
    } else if (last.heldLine === heldLine) return;
    if (line === undefined) return;
    const how = vscode.TextEditorRevealType.InCenterIfOutsideViewport;
    editor.revealRange(new vscode.Range(line, 0, line, 0), how);
  }
}

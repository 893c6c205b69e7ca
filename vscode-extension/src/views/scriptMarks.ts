import * as vscode from "vscode";
import { Component, settings } from "../editor/component";
import { toRange } from "../editor/conversions";
import { hasScript } from "../editor/documents";
import type { Outcome } from "../model/protocol";
import { type Connection, isServed } from "../server/connection";
import type { Focus } from "../session/focus";

const GUTTER_ICONS: Record<Outcome, string> = {
  success: "ran.svg",
  silenceableFailure: "silenceable.svg",
  definiteFailure: "failed.svg",
  aborted: "failed.svg",
  stopped: "stopped.svg",
};

/** Strikes through dead handles, and shows in the gutter how far the run got. */
export class ScriptMarks extends Component {
  private readonly dead = this.own(
    vscode.window.createTextEditorDecorationType({
      textDecoration: "line-through",
      rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
    }),
  );
  private readonly gutter = new Map<string, vscode.TextEditorDecorationType>();
  /** The runs that each editor's marks are of, or have been asked for. */
  private readonly marked = new WeakMap<vscode.TextEditor, string>();

  constructor(
    private readonly connection: Connection,
    private readonly focus: Focus,
    extensionUri: vscode.Uri,
  ) {
    super();
    for (const [outcome, file] of Object.entries(GUTTER_ICONS)) {
      const type = vscode.window.createTextEditorDecorationType({
        gutterIconPath: vscode.Uri.joinPath(extensionUri, "media", file),
        gutterIconSize: "contain",
        rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
      });
      this.gutter.set(outcome, this.own(type));
    }
    const updateAll = () => {
      for (const editor of vscode.window.visibleTextEditors) void this.update(editor);
    };
    this.listen(vscode.window.onDidChangeVisibleTextEditors, updateAll);
    this.listen(vscode.workspace.onDidChangeConfiguration, updateAll);
    this.listen(focus.onDidChange, updateAll);
    this.listen(connection.onDidChangeState, updateAll);
    this.listen(connection.onStatus, updateAll);
  }

  /** During a run the old marks stay, and move with the text. */
  private async update(editor: vscode.TextEditor): Promise<void> {
    const { document } = editor;
    if (!isServed(document)) return;
    if (this.connection.state !== "running") {
      for (const type of [this.dead, ...this.gutter.values()]) editor.setDecorations(type, []);
      return;
    }
    const { connection } = this;
    if (connection.settledRun(document) === undefined) return;
    // A library shows the run of the script that uses it.
    const script = (hasScript(document) ? this.focus.scriptFor(document) : undefined) ?? document;
    if (connection.settledRun(script) === undefined) return;
    const config = settings(document.uri);
    const shown = ["deadHandles", "gutter"].map((name) =>
      config.get<boolean>(`decorations.${name}`),
    );
    const key = () =>
      [connection.settledRun(document), connection.settledRun(script), shown].join();
    const asked = key();
    if (this.marked.get(editor) === asked) return;
    this.marked.set(editor, asked);
    const library = script === document ? undefined : document.uri.toString();
    const marks = await connection.request("transform/decorations", script, { library });
    if (!marks || key() !== asked || this.marked.get(editor) !== asked) return;

    const dead = shown[0] ? marks.deadHandles : [];
    const executed = shown[1] ? marks.executed : [];
    editor.setDecorations(
      this.dead,
      dead.map((range) => toRange(range)),
    );
    for (const [outcome, type] of this.gutter) {
      const statements = executed.filter((statement) => statement.outcome === outcome);
      editor.setDecorations(
        type,
        statements.map(({ range }) => toRange(range)),
      );
    }
  }
}

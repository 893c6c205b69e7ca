import * as vscode from "vscode";
import { Component, settings } from "../editor/component";
import { editorsOf, toRange } from "../editor/conversions";
import type { Outcome } from "../model/protocol";
import { type Connection, isServed } from "../server/connection";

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

  constructor(
    private readonly connection: Connection,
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
    this.listen(connection.onDidChangeState, updateAll);
    this.listen(connection.onStatus, ({ uri }) => {
      for (const editor of editorsOf(uri)) void this.update(editor);
    });
  }

  /** During a run the old marks stay, and move with the text. */
  private async update(editor: vscode.TextEditor): Promise<void> {
    const { document } = editor;
    if (!isServed(document)) return;
    if (this.connection.state !== "running") {
      for (const type of [this.dead, ...this.gutter.values()]) editor.setDecorations(type, []);
      return;
    }
    if (this.connection.settledRun(document) === undefined) return;
    const marks = await this.connection.request("transform/decorations", document, {});
    if (marks?.version !== document.version) return;

    const config = settings(document.uri);
    const dead = config.get<boolean>("decorations.deadHandles") ? marks.deadHandles : [];
    const executed = config.get<boolean>("decorations.gutter") ? marks.executed : [];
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

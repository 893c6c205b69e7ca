import * as vscode from "vscode";
import { Component, setContext, settings } from "../editor/component";
import { fromPosition } from "../editor/conversions";
import { shiftPosition } from "../model/positions";
import { holdsScript } from "../model/scriptText";
import type { Anchor } from "../model/stepTree";
import { isServed } from "../server/connection";

/** Which script, and which step of it, the preview and the views are about. */
export class Focus extends Component {
  private readonly emitter = this.own(new vscode.EventEmitter<void>());
  /** Also fires when the cursor moves and the step stays. */
  readonly onDidChange = this.emitter.event;

  script: vscode.TextDocument | undefined;
  /** In the script or in one of its libraries. Without one, the whole script is meant. */
  anchor: Anchor | undefined;
  pinned = false;
  paused = false;

  /** The files that any run of the script reached: typing in one can cut the latest run short. */
  private readonly libraries = new Set<string>();

  constructor() {
    super();
    this.listen(vscode.window.onDidChangeActiveTextEditor, (editor) => {
      if (editor) this.follow(editor);
    });
    this.listen(vscode.window.onDidChangeTextEditorSelection, ({ textEditor }) => {
      if (textEditor === vscode.window.activeTextEditor) this.follow(textEditor);
    });
    this.listen(vscode.workspace.onDidChangeTextDocument, ({ document, contentChanges }) => {
      if (this.anchor?.uri !== document.uri.toString()) return;
      let { position } = this.anchor;
      for (const { range, text } of contentChanges) {
        position = fromPosition(shiftPosition(position, range, text));
      }
      this.anchor = { ...this.anchor, position };
    });
    this.listen(vscode.workspace.onDidCloseTextDocument, (document) => {
      if (document !== this.script) return;
      this.switchTo(undefined);
      this.hold({ pinned: false, paused: false });
    });
    const editor = vscode.window.activeTextEditor;
    if (editor) this.follow(editor);
  }

  /** An explicit choice, which moves a pin and ends a pause. */
  select(script: vscode.TextDocument, anchor: Anchor | undefined): void {
    if (script !== this.script) this.switchTo(script);
    this.anchor = anchor;
    this.hold({ paused: false });
  }

  noteLibraries(uris: Iterable<string>): void {
    for (const uri of uris) this.libraries.add(uri);
  }

  hold({ pinned = this.pinned, paused = this.paused }): void {
    this.pinned = pinned;
    this.paused = paused;
    setContext("pinned", pinned);
    setContext("paused", paused);
    this.emitter.fire();
  }

  /** Takes the step from the editor's cursor, unless something holds it. */
  follow({ document, selection }: vscode.TextEditor): void {
    if (!isServed(document)) return;
    const uri = document.uri.toString();
    if (!this.pinned && !this.paused) {
      if (document !== this.script && !this.libraries.has(uri)) {
        // Looking at a payload file leaves the script on show.
        if (!holdsScript(document.getText())) return;
        this.switchTo(document);
      }
      if (settings(document.uri).get<boolean>("preview.followCursor")) {
        const position = fromPosition(selection.active);
        const sameLine = this.anchor?.uri === uri && this.anchor.position.line === position.line;
        this.anchor = { uri, position, execution: sameLine ? (this.anchor?.execution ?? 0) : 0 };
      }
    }
    this.emitter.fire();
  }

  private switchTo(script: vscode.TextDocument | undefined): void {
    this.script = script;
    this.anchor = undefined;
    this.libraries.clear();
  }
}

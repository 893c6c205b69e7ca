import * as vscode from "vscode";
import { Component, setContext, settings } from "../editor/component";
import { fromPosition } from "../editor/conversions";
import { bookmarkAt, followEdit, hasScript, identityOf, urisInTabs } from "../editor/documents";
import type { Bookmark } from "../model/bookmark";
import type { Anchor } from "../model/stepTree";
import { PREVIEW_SCHEME } from "../preview/documents";
import { type Connection, isServed } from "../server/connection";

/** Which script, and which step of it, the preview and the views are about. */
export class Focus extends Component {
  private readonly emitter = this.own(new vscode.EventEmitter<void>());
  /** Also fires when the cursor moves and the step stays. */
  readonly onDidChange = this.emitter.event;

  /** It need not have a tab, and is then replaced by a new document from time to time. */
  script: vscode.TextDocument | undefined;
  pinned = false;
  paused = false;

  private place: Bookmark | undefined;
  private choice: { place: Bookmark; execution: number } | undefined;
  /** The identities of the script's libraries and payload. */
  private files = new Set<string>();
  /** The files that any run of the script reached: typing in one can cut the latest run short. */
  private readonly reached = new Set<string>();

  constructor(private readonly connection: Connection) {
    super();
    this.listen(vscode.window.onDidChangeActiveTextEditor, (editor) => {
      if (editor) this.follow(editor);
    });
    this.listen(vscode.window.onDidChangeTextEditorSelection, ({ textEditor }) => {
      if (textEditor === vscode.window.activeTextEditor) this.follow(textEditor);
    });
    this.listen(vscode.workspace.onDidChangeTextDocument, (event) => {
      followEdit([this.place, this.choice?.place], event);
    });
    this.listen(vscode.workspace.onDidCloseTextDocument, (document) => {
      if (document === this.script) void this.reopen(document);
    });
    this.listen(vscode.window.tabGroups.onDidChangeTabs, ({ closed }) => {
      if (closed.length > 0 && this.script && !this.isInUse()) this.letGo();
    });
    this.listen(connection.onStatus, ({ uri }) => {
      if (uri === this.script?.uri.toString()) this.files = this.filesOf(this.script);
      // Only the server can tell a library from a script.
      const editor = vscode.window.activeTextEditor;
      if (editor && isServed(editor.document) && this.scriptFor(editor.document) !== this.script) {
        if (!this.pinned && !this.paused) this.follow(editor);
      }
    });
    const editor = vscode.window.activeTextEditor;
    if (editor) this.follow(editor);
  }

  /** In the script or in one of its libraries. Without one, the whole script is meant. */
  get anchor(): Anchor | undefined {
    return this.place && { uri: this.place.uri, position: this.place.position, execution: 0 };
  }

  /** The execution that was last chosen. It counts while the anchor is in its statement. */
  get chosen(): Anchor | undefined {
    if (!this.choice) return undefined;
    const { place, execution } = this.choice;
    return { uri: place.uri, position: place.position, execution };
  }

  /** An explicit choice, which moves a pin and ends a pause. */
  select(script: vscode.TextDocument, anchor: Anchor | undefined): void {
    if (script !== this.script) this.switchTo(script);
    if (anchor) {
      const { uri, position, execution } = anchor;
      this.place = bookmarkAt(uri, position);
      this.choice = { place: bookmarkAt(uri, position), execution };
    } else this.place = this.choice = undefined;
    this.hold({ paused: false });
  }

  noteReached(uris: Iterable<string>): void {
    for (const uri of uris) this.reached.add(uri);
  }

  hold({ pinned = this.pinned, paused = this.paused }): void {
    this.pinned = pinned;
    this.paused = paused;
    setContext("pinned", pinned);
    setContext("paused", paused);
    this.emitter.fire();
  }

  /** The script whose run a document shows: itself, or one that it is a library or payload of. */
  scriptFor(document: vscode.TextDocument): vscode.TextDocument | undefined {
    const runs = this.runsItself(document);
    if (document === this.script && runs !== false) return document;
    const identity = identityOf(document.uri);
    if (this.files.has(identity) && (runs !== true || this.reached.has(document.uri.toString()))) {
      return this.script;
    }
    const isUser = (other: vscode.TextDocument) =>
      this.runsItself(other) === true && this.filesOf(other).has(identity);
    const user = runs === false ? vscode.workspace.textDocuments.find(isUser) : undefined;
    return user ?? (document === this.script || hasScript(document) ? document : undefined);
  }

  /** Takes the step from the editor's cursor, unless something holds it. */
  follow({ document, selection }: vscode.TextEditor): void {
    if (!isServed(document)) return;
    if (!this.pinned && !this.paused) {
      const script = this.scriptFor(document);
      if (!script) return;
      if (script !== this.script) this.switchTo(script);
      // Looking at a payload file leaves the step on show.
      const hasSteps = document === script || hasScript(document);
      if (hasSteps && settings(document.uri).get<boolean>("preview.followCursor")) {
        this.place = bookmarkAt(document.uri.toString(), fromPosition(selection.active));
      }
    }
    this.emitter.fire();
  }

  /** Nothing while that is not known. */
  private runsItself(document: vscode.TextDocument): boolean | undefined {
    return this.connection.statusOf(document)?.runs?.some((run) => run.steps > 0);
  }

  private filesOf(script: vscode.TextDocument | undefined): Set<string> {
    const files = (script && this.connection.statusOf(script)?.files) ?? [];
    return new Set(files.map((uri) => identityOf(vscode.Uri.parse(uri))));
  }

  /** Whether a tab shows the script or something of its run. */
  private isInUse(): boolean {
    return urisInTabs().some(
      (uri) =>
        uri.scheme === PREVIEW_SCHEME ||
        uri.toString() === this.script?.uri.toString() ||
        this.files.has(identityOf(uri)),
    );
  }

  /** A click on another file closes a script that is in a preview tab. Its run has to go on. */
  private async reopen(closed: vscode.TextDocument): Promise<void> {
    const document =
      !closed.isUntitled && this.isInUse()
        ? await vscode.workspace.openTextDocument(closed.uri).then(undefined, () => undefined)
        : undefined;
    if (this.script !== closed) return;
    if (document && isServed(document)) {
      this.script = document;
      this.emitter.fire();
    } else this.letGo();
  }

  private letGo(): void {
    this.switchTo(undefined);
    this.hold({ pinned: false, paused: false });
    const editor = vscode.window.activeTextEditor;
    if (editor && urisInTabs().some((uri) => uri.toString() === editor.document.uri.toString())) {
      this.follow(editor);
    }
  }

  private switchTo(script: vscode.TextDocument | undefined): void {
    this.script = script;
    this.place = this.choice = undefined;
    this.files = this.filesOf(script);
    this.reached.clear();
  }
}

import * as vscode from "vscode";
import { Component, Latest, setContext, settings, Wait } from "../editor/component";
import { innermostOnLine } from "../model/positions";
import {
  basePane,
  HEADER_LINES,
  headerOf,
  markOutOfDate,
  nextContent,
  type Pane,
  type PreviewContent,
  type PreviewMode,
} from "../model/previewContent";
import type { PreviewOp } from "../model/previewOps";
import { type Connection, isServed } from "../server/connection";
import type { Focus } from "../session/focus";
import type { Session, Snapshot } from "../session/session";
import { AFTER_URI, BASE_URI, PREVIEW_SCHEME, PreviewDocuments, previewTabs } from "./documents";

/** Where an open preview is remembered: VS Code does not restore a diff of our documents. */
const OPEN_PREVIEW = "openPreview";
interface OpenPreview {
  mode: PreviewMode;
  column: vscode.ViewColumn;
}

function stepKey({ run, query, step }: Snapshot): string {
  return JSON.stringify([run, step?.id, query.position?.line]);
}

/** Keeps the preview's documents at the step in focus. */
export class Preview extends Component {
  private readonly emitter = this.own(new vscode.EventEmitter<void>());
  /** Fires when there is new content, and again when an editor has taken it in. */
  readonly onDidChange = this.emitter.event;

  mode = settings().get<PreviewMode>("preview.mode", "full");

  private showsLoops = false;
  private readonly documents = this.own(new PreviewDocuments());
  private readonly latest = this.own(new Latest());
  /** The request that is under way or on show; moving along a line does not repeat it. */
  private requested: string | undefined;
  private answered: PreviewContent | undefined;
  /** The `stepKey` of the payload in `answered`. */
  private answeredFor: string | undefined;
  private readonly wait = this.own(new Wait(() => this.publish()));

  constructor(
    private readonly connection: Connection,
    private readonly focus: Focus,
    private readonly session: Session,
    private readonly memory: vscode.Memento,
  ) {
    super();
    this.listen(session.onDidChange, () => this.update());
    this.listen(vscode.window.onDidChangeVisibleTextEditors, () => this.update());
    this.listen(vscode.window.tabGroups.onDidChangeTabs, ({ opened, closed }) => {
      if (opened.length + closed.length === 0) return;
      this.remember();
      void this.update();
    });
    this.listen(vscode.workspace.onDidChangeTextDocument, ({ document }) => {
      if (document.uri.scheme === PREVIEW_SCHEME) this.emitter.fire();
    });
    const last = memory.get<OpenPreview>(OPEN_PREVIEW);
    if (last) void this.show(last.mode, last.column);
    else if (previewTabs()[0]?.input instanceof vscode.TabInputText) this.mode = "full";
    this.publish();
  }

  /** What is on show. During a long wait it is marked, or gone if it is of another script. */
  get content(): PreviewContent | undefined {
    const { answered, session, focus } = this;
    const isLate = session.isWaiting || this.wait.isLong;
    const isOfAnother = focus.script && focus.script.uri.toString() !== answered?.script;
    if (isOfAnother && (isLate || session.heldBecause !== undefined)) return undefined;
    return answered && isLate ? markOutOfDate(answered, "the script is running") : answered;
  }

  shows(snapshot: Snapshot): boolean {
    return this.answeredFor === stepKey(snapshot);
  }

  /** Opens the preview beside the active editor, or changes the open one's mode in place. */
  async show(mode = this.mode, column = vscode.ViewColumn.Beside): Promise<void> {
    this.mode = mode;
    this.publish();
    const viewColumn = previewTabs()[0]?.group.viewColumn ?? column;
    const typing = vscode.window.activeTextEditor;
    const options = { viewColumn, preserveFocus: true, preview: false };
    if (mode === "full") await vscode.window.showTextDocument(AFTER_URI, options);
    else {
      const title = "Payload changes";
      await vscode.commands.executeCommand("vscode.diff", BASE_URI, AFTER_URI, title, options);
    }
    const wanted = mode === "full" ? vscode.TabInputText : vscode.TabInputTextDiff;
    const others = previewTabs().filter((tab) => !(tab.input instanceof wanted));
    await vscode.window.tabGroups.close(others, true);
    this.remember();
    // Despite `preserveFocus`, a diff makes its group the active one.
    if (
      mode !== "full" &&
      typing &&
      isServed(typing.document) &&
      typing.viewColumn !== viewColumn
    ) {
      await vscode.window.showTextDocument(typing.document, typing.viewColumn);
    }
    await this.update();
  }

  /** Chooses between the IR and its loop nests, in any mode. */
  async showLoops(showsLoops: boolean): Promise<void> {
    this.showsLoops = showsLoops;
    setContext("showsLoops", showsLoops);
    await this.show();
  }

  /** The pane that a document shows; nothing while it still has the text of an earlier one. */
  paneOf(document: vscode.TextDocument): Pane | undefined {
    if (document.uri.scheme !== PREVIEW_SCHEME) return undefined;
    if (!this.content || !this.documents.isCurrent(document)) return undefined;
    const isAfter = document.uri.path === AFTER_URI.path;
    return isAfter ? this.content.after : basePane(this.content, this.mode);
  }

  opAt(document: vscode.TextDocument, { line }: vscode.Position): PreviewOp | undefined {
    return innermostOnLine(this.paneOf(document)?.ops ?? [], line - HEADER_LINES, (op) => op.range);
  }

  private remember(): void {
    const column = previewTabs()[0]?.group.viewColumn;
    void this.memory.update(
      OPEN_PREVIEW,
      column && ({ mode: this.mode, column } satisfies OpenPreview),
    );
  }

  private async update(): Promise<void> {
    const { snapshot, heldBecause } = this.session;
    const isOpen = previewTabs().length > 0;
    if (!isOpen) this.answered = undefined;
    if (!isOpen || this.focus.paused || heldBecause !== undefined) {
      this.latest.cancel();
      this.wait.end();
      this.requested = undefined;
      if (this.answered && heldBecause !== undefined) {
        this.answered = markOutOfDate(this.answered, heldBecause);
      }
    } else if (snapshot && previewTabs().some((tab) => tab.isActive)) {
      await this.render(snapshot);
    }
    this.publish();
  }

  private async render(snapshot: Snapshot): Promise<void> {
    const { run, tree, query } = snapshot;
    const { script } = this.focus;
    const original = this.mode === "diffOriginal";
    const request = `${stepKey(snapshot)} ${original} ${this.showsLoops}`;
    if (!script || request === this.requested || this.connection.settledRun(script) !== run) return;
    this.requested = request;
    const token = this.latest.next();
    const params = { ...query, original, ops: true, loops: this.showsLoops } as const;
    this.wait.begin();
    const result = await this.connection.request("transform/preview", script, params, token);
    if (token.isCancellationRequested) return;
    this.wait.end();
    // After an edit the answer is about a newer text than the query, and another one will follow.
    if (this.connection.settledRun(script) !== run) return;
    if (!result) {
      this.requested = undefined;
      this.answered &&= markOutOfDate(this.answered, "the server gave no answer; see its log");
      return;
    }
    const shown = tree.find(result.step?.id);
    const executions = shown ? tree.executionsOf(shown) : [];
    const execution =
      shown && executions.length > 1
        ? { index: executions.indexOf(shown), of: executions.length }
        : undefined;
    this.answered = nextContent(this.answered, { script: snapshot.script, run, result, execution });
    this.answeredFor = stepKey(snapshot);
  }

  private publish(): void {
    const { content, mode, documents } = this;
    if (content) {
      const header = headerOf(content, mode, this.focus);
      documents.setText(AFTER_URI, header + content.after.text);
      documents.setText(BASE_URI, header + basePane(content, mode).text);
      documents.setWarning(content.state === "current" ? undefined : content.reason);
    } else {
      const reason = this.focus.script ? this.session.heldBecause : "put the cursor in a script";
      const text = reason ? `// Nothing to show: ${reason}\n` : "// Running…\n";
      documents.setText(AFTER_URI, text);
      documents.setText(BASE_URI, text);
      documents.setWarning(undefined);
    }
    this.emitter.fire();
  }
}

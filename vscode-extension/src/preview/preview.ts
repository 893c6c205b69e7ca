import * as vscode from "vscode";
import { Component, Latest, settings } from "../editor/component";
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
import type { Connection } from "../server/connection";
import type { Focus } from "../session/focus";
import type { Session, Snapshot } from "../session/session";
import { AFTER_URI, BASE_URI, PREVIEW_SCHEME, PreviewDocuments, previewTabs } from "./documents";

/** Keeps the preview's documents at the step in focus. */
export class Preview extends Component {
  private readonly emitter = this.own(new vscode.EventEmitter<void>());
  /** Fires when there is new content, and again when an editor has taken it in. */
  readonly onDidChange = this.emitter.event;

  content: PreviewContent | undefined;
  mode = settings().get<PreviewMode>("preview.mode", "full");

  private readonly documents = this.own(new PreviewDocuments());
  private readonly latest = this.own(new Latest());
  /** The request that is under way or on show; moving along a line does not repeat it. */
  private requested: string | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly focus: Focus,
    private readonly session: Session,
  ) {
    super();
    this.listen(session.onDidChange, () => this.update());
    this.listen(vscode.window.onDidChangeVisibleTextEditors, () => this.update());
    this.listen(vscode.window.tabGroups.onDidChangeTabs, ({ opened, closed }) => {
      if (opened.length + closed.length > 0) void this.update();
    });
    this.listen(vscode.workspace.onDidChangeTextDocument, ({ document }) => {
      if (document.uri.scheme === PREVIEW_SCHEME) this.emitter.fire();
    });
    // A window that was reloaded comes back with the tab that it had.
    const restored = previewTabs()[0]?.input;
    if (restored instanceof vscode.TabInputText) this.mode = "full";
    else if (restored && this.mode === "full") this.mode = "diffPrevious";
    this.publish();
  }

  /** Opens the preview beside the active editor, or changes the open one's mode in place. */
  async show(mode = this.mode): Promise<void> {
    this.mode = mode;
    this.publish();
    const viewColumn = previewTabs()[0]?.group.viewColumn ?? vscode.ViewColumn.Beside;
    const options = { viewColumn, preserveFocus: true, preview: false };
    if (mode === "full") await vscode.window.showTextDocument(AFTER_URI, options);
    else {
      const title = "Payload changes";
      await vscode.commands.executeCommand("vscode.diff", BASE_URI, AFTER_URI, title, options);
    }
    const wanted = mode === "full" ? vscode.TabInputText : vscode.TabInputTextDiff;
    const others = previewTabs().filter((tab) => !(tab.input instanceof wanted));
    await vscode.window.tabGroups.close(others, true);
    await this.update();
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

  private async update(): Promise<void> {
    const { snapshot, heldBecause } = this.session;
    const isOpen = previewTabs().length > 0;
    if (!isOpen) this.content = undefined;
    if (!isOpen || this.focus.paused || heldBecause !== undefined) {
      this.latest.cancel();
      this.requested = undefined;
      if (this.content && heldBecause !== undefined) {
        this.content = markOutOfDate(this.content, heldBecause);
      }
    } else if (snapshot && previewTabs().some((tab) => tab.isActive)) {
      await this.render(snapshot);
    }
    this.publish();
  }

  private async render({ script, run, tree, query, step }: Snapshot): Promise<void> {
    const uri = script.uri.toString();
    const original = this.mode === "diffOriginal";
    const request = JSON.stringify([uri, run, step?.id, query.position?.line, original]);
    if (request === this.requested || this.connection.settledRun(script) !== run) return;
    this.requested = request;
    const token = this.latest.next();
    const params = { ...query, original, ops: true } as const;
    const result = await this.connection.request("transform/preview", script, params, token);
    if (token.isCancellationRequested) return;
    if (!result) {
      this.requested = undefined;
      this.content &&= markOutOfDate(this.content, "the server gave no answer; see its log");
      return;
    }
    // After an edit the answer is about a newer text than the query, and another one will follow.
    if (this.connection.settledRun(script) !== run) return;
    const shown = tree.find(result.step?.id);
    const executions = shown ? tree.executionsOf(shown) : [];
    const execution =
      shown && executions.length > 1
        ? { index: executions.indexOf(shown), of: executions.length }
        : undefined;
    this.content = nextContent(this.content, { script: uri, run, result, execution });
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
    }
    this.emitter.fire();
  }
}

import * as vscode from "vscode";
import { Component } from "../editor/component";
import { describeStatus } from "../model/wording";
import { PREVIEW_SCHEME } from "../preview/documents";
import { type Connection, isServed } from "../server/connection";
import type { Focus } from "../session/focus";

/** The preview and the log are text editors too, but are read with the script in view. */
const BESIDE_SCRIPT = [PREVIEW_SCHEME, "output"];

/** Shows how the run of the active script went, or that the server is down. */
export class StatusItem extends Component {
  private readonly item = this.own(
    vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Left),
  );

  constructor(
    private readonly connection: Connection,
    private readonly focus: Focus,
  ) {
    super();
    this.item.name = "Transform Script Run";
    const update = () => {
      this.update();
    };
    this.listen(connection.onStatus, update);
    this.listen(connection.onDidChangeState, update);
    this.listen(focus.onDidChange, update);
    this.listen(vscode.window.onDidChangeActiveTextEditor, update);
  }

  private update(): void {
    const active = vscode.window.activeTextEditor?.document;
    const isBeside = active && BESIDE_SCRIPT.includes(active.uri.scheme);
    const document = isBeside ? this.focus.script : active;
    const { state } = this.connection;
    if (!document || !isServed(document)) this.item.hide();
    else if (state === "stopped") {
      const tooltip = `${this.connection.failure ?? ""}\nRestart the server`.trim();
      this.show("$(debug-disconnect) transform-lsp stopped", tooltip, "restart", true);
    } else if (state === "starting") {
      this.show("$(loading~spin) transform-lsp", "Show the server's log", "showLog", false);
    } else {
      const status = this.connection.statusOf(this.focus.scriptFor(document) ?? document);
      const look = status && describeStatus(status);
      if (look)
        this.show(look.text, look.tooltip || "Open the preview", "showPreview", look.failed);
      else this.item.hide();
    }
  }

  private show(text: string, tooltip: string, command: string, failed: boolean): void {
    const { item } = this;
    item.text = text;
    item.tooltip = tooltip;
    item.command = `transformLsp.${command}`;
    item.backgroundColor = failed
      ? new vscode.ThemeColor("statusBarItem.errorBackground")
      : undefined;
    item.show();
  }
}

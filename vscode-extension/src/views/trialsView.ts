import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { Component, setContext } from "../editor/component";
import type { Trials } from "../model/protocol";
import { plotTrials } from "../model/trialsPlot";
import type { Connection } from "../server/connection";

const VIEW = "transformLsp.trials";

const PAGE_SCRIPT = `
  const editor = acquireVsCodeApi();
  const choose = ({ target }) => {
    if (target.dataset.trial) editor.postMessage(Number(target.dataset.trial));
  };
  addEventListener("click", choose);
  addEventListener("keydown", (event) => event.key === "Enter" && choose(event));
  addEventListener("message", ({ data }) => (document.querySelector("main").innerHTML = data));
  editor.postMessage("ready");`;

/** Plots the latest search. */
export class TrialsView extends Component implements vscode.WebviewViewProvider {
  private trials: Trials | undefined;
  private view: vscode.WebviewView | undefined;

  constructor(
    connection: Connection,
    private readonly extensionUri: vscode.Uri,
  ) {
    super();
    this.own(vscode.window.registerWebviewViewProvider(VIEW, this));
    this.listen(connection.onTrials, (trials) => {
      const isNew = trials.running && !this.trials?.running;
      this.take(trials);
      if (isNew) void vscode.commands.executeCommand(`${VIEW}.focus`, { preserveFocus: true });
    });
    // The server forgets a search with its document, and when it ends.
    this.listen(connection.onDidChangeState, () => this.take(undefined));
    this.listen(vscode.workspace.onDidCloseTextDocument, ({ uri }) => {
      if (uri.toString() === this.trials?.uri) this.take(undefined);
    });
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    const { webview } = view;
    const media = vscode.Uri.joinPath(this.extensionUri, "media");
    const style = webview.asWebviewUri(vscode.Uri.joinPath(media, "trials.css")).toString();
    const nonce = randomUUID();
    const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
    webview.options = { enableScripts: true, localResourceRoots: [media] };
    webview.html = `<!DOCTYPE html><meta http-equiv="Content-Security-Policy" content="${policy}">
      <link rel="stylesheet" href="${style}"><main></main>
      <script nonce="${nonce}">${PAGE_SCRIPT}</script>`;
    this.listen(view.onDidDispose, () => (this.view = undefined));
    this.listen(webview.onDidReceiveMessage, (message: unknown) => {
      if (typeof message === "number" && this.trials)
        void vscode.commands.executeCommand("transform-lsp.applyTrial", this.trials.uri, message);
      else this.draw();
    });
  }

  private take(trials: Trials | undefined): void {
    this.trials = trials;
    setContext("hasTrials", trials !== undefined);
    this.draw();
  }

  private draw(): void {
    if (this.trials) void this.view?.webview.postMessage(plotTrials(this.trials));
  }
}

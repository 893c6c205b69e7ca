import * as vscode from "vscode";
import { LanguageClient, RevealOutputChannelOn, State } from "vscode-languageclient/node";
import { Component, openSetting, settings } from "../editor/component";
import { normalUri } from "../editor/conversions";
import { LaunchError } from "../model/launch";
import type { Requests, Status } from "../model/protocol";
import { launchFromSettings, offerRestartOnRebuild, trustedFolder } from "./program";

const SERVED = [
  { language: "mlir", scheme: "file" },
  { language: "mlir", scheme: "untitled" },
];

export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(SERVED, document) > 0;
}

/** Runs the server and keeps the last status of each document. */
export class Connection extends Component {
  readonly log = this.own(vscode.window.createOutputChannel("Transform LSP", { log: true }));
  private readonly statusEmitter = this.own(new vscode.EventEmitter<Status>());
  private readonly stateEmitter = this.own(new vscode.EventEmitter<void>());
  /** `run` is renumbered: each finished analysis of any document or server has its own. */
  readonly onStatus = this.statusEmitter.event;
  readonly onDidChangeState = this.stateEmitter.event;

  private client: LanguageClient | undefined;
  private rebuildWatcher: vscode.Disposable | undefined;
  private currentState: "starting" | "running" | "stopped" = "starting";
  private restarts = Promise.resolve();
  private readonly statuses = new Map<string, Status>();
  private lastRun = 0;

  constructor(private readonly extensionFolder: string) {
    super();
    this.listen(vscode.workspace.onDidChangeConfiguration, (event) => {
      if (event.affectsConfiguration("transformLsp.server")) void this.restart();
      else if (event.affectsConfiguration("transformLsp") && this.client?.isRunning()) {
        const params = { settings: { transformLsp: settings() } };
        void this.client.sendNotification("workspace/didChangeConfiguration", params);
      }
    });
    this.listen(vscode.workspace.onDidGrantWorkspaceTrust, () => this.restart());
    this.listen(vscode.workspace.onDidCloseTextDocument, ({ uri }) =>
      this.statuses.delete(uri.toString()),
    );
  }

  get state() {
    return this.currentState;
  }

  statusOf(document: vscode.TextDocument): Status | undefined {
    return this.statuses.get(document.uri.toString());
  }

  /** The number of the finished analysis of the document's present text, if there is one. */
  settledRun(document: vscode.TextDocument): number | undefined {
    const status = this.statusOf(document);
    return status?.state === "idle" && status.version === document.version ? status.run : undefined;
  }

  /** Gives nothing if the request was cancelled or failed; a failure goes to the log. */
  async request<Method extends keyof Requests>(
    method: Method,
    document: vscode.TextDocument,
    params: Requests[Method][0],
    token?: vscode.CancellationToken,
  ): Promise<Requests[Method][1] | undefined> {
    if (!this.client?.isRunning()) return undefined;
    const message = { textDocument: { uri: document.uri.toString() }, ...params };
    try {
      const result = await (token
        ? this.client.sendRequest<Requests[Method][1]>(method, message, token)
        : this.client.sendRequest<Requests[Method][1]>(method, message));
      return token?.isCancellationRequested ? undefined : result;
    } catch (error) {
      if (!token?.isCancellationRequested && !document.isClosed)
        this.log.warn(`${method} failed: ${String(error)}`);
      return undefined;
    }
  }

  /** Starts the server, after stopping one that runs. Calls take turns. */
  restart(): Promise<void> {
    this.restarts = this.restarts.then(async () => {
      await this.stop();
      this.setState("starting");
      try {
        await this.start();
      } catch (error) {
        this.setState("stopped");
        void this.explain(error);
      }
    });
    return this.restarts;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    this.rebuildWatcher?.dispose();
    if (!client?.isRunning()) return;
    await client.dispose().catch((error: unknown) => {
      this.log.warn(`The server did not stop in good order: ${String(error)}`);
    });
  }

  private async start(): Promise<void> {
    const { command, args, cwd } = launchFromSettings(this.extensionFolder);
    this.log.info(`Starting ${[command, ...args].join(" ")}`);
    this.rebuildWatcher = offerRestartOnRebuild(command, () => this.restart());
    const client = new LanguageClient(
      "transformLsp",
      "Transform LSP",
      { command, args, options: { cwd } },
      {
        documentSelector: SERVED,
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        initializationOptions: () => ({
          transformLsp: settings(),
          trusted: trustedFolder() !== undefined,
          previewCommand: "transformLsp.showPreview",
        }),
      },
    );
    client.onNotification("transform/status", (sent: Status) => {
      const status = { ...sent, uri: normalUri(sent.uri), run: ++this.lastRun };
      this.statuses.set(status.uri, status);
      this.statusEmitter.fire(status);
    });
    client.onDidChangeState(({ newState }) => {
      if (client !== this.client) return;
      if (newState === State.Running) this.setState("running");
      else this.setState(newState === State.Starting ? "starting" : "stopped");
    });
    this.client = client;
    await client.start();
  }

  private setState(state: typeof this.currentState): void {
    this.currentState = state;
    if (state !== "running") this.statuses.clear();
    this.stateEmitter.fire();
  }

  private async explain(error: unknown): Promise<void> {
    const known = error instanceof LaunchError;
    const message = known ? error.message : "The transform-lsp server did not start.";
    this.log.error(known ? message : `${message} ${String(error)}`);
    const actions = known ? ["Open Setting"] : ["Show Log", "Open Setting"];
    const choice = await vscode.window.showErrorMessage(message, ...actions);
    if (choice === "Show Log") this.log.show();
    if (choice === "Open Setting") await openSetting(`server.${known ? error.setting : "path"}`);
  }
}

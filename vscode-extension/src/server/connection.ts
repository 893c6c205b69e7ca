import * as vscode from "vscode";
import {
  CloseAction,
  ErrorAction,
  LanguageClient,
  RevealOutputChannelOn,
} from "vscode-languageclient/node";
import { Component, settings } from "../editor/component";
import { normalUri } from "../editor/conversions";
import { type Launch, LaunchError } from "../model/launch";
import type { Requests, Status, Trials } from "../model/protocol";
import { executeWithProgress, verbOf } from "./executions";
import { provideHover } from "./hovers";
import { showServerProblem } from "./notice";
import { ServerProcess } from "./process";
import { launchFromSettings, offerRestartOnRebuild, trustedFolder } from "./program";

const SERVED = [
  { language: "mlir", scheme: "file" },
  { language: "mlir", scheme: "untitled" },
];

/** When to say that a server has not answered. It may still do so: plugins can be slow to load. */
const PATIENCE_SECONDS = 15;
/** How long a server gets to exit by itself. */
const GRACE_MILLISECONDS = 2000;
/** A server that ends is started again, but not more often than this. */
const RESTARTS = { most: 4, withinMilliseconds: 180_000 };

/** Keeps the library's accounts of a broken connection in the log; `Connection` tells the cause. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(SERVED, document) > 0;
}

/** Runs the server and keeps the last status of each document. */
export class Connection extends Component {
  readonly log = this.own(vscode.window.createOutputChannel("Transform LSP", { log: true }));
  private readonly statusEmitter = this.own(new vscode.EventEmitter<Status>());
  private readonly stateEmitter = this.own(new vscode.EventEmitter<void>());
  private readonly trialsEmitter = this.own(new vscode.EventEmitter<Trials>());
  readonly onTrials = this.trialsEmitter.event;
  /** `run` is renumbered: each finished analysis of any document or server has its own. */
  readonly onStatus = this.statusEmitter.event;
  readonly onDidChangeState = this.stateEmitter.event;

  /** Why the server does not work, as a sentence. */
  failure: string | undefined;

  private client: LanguageClient | undefined;
  private server: ServerProcess | undefined;
  private notice: vscode.Disposable | undefined;
  /** When the server ended by itself. */
  private ends: number[] = [];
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

  /** Starts the server, after stopping one that runs. It does not wait for an answer. */
  restart(): Promise<void> {
    this.restarts = this.restarts.then(async () => {
      await this.stop();
      this.setState("starting");
      try {
        this.start(launchFromSettings(this.extensionFolder));
      } catch (error) {
        if (error instanceof LaunchError) this.explain(error.message, error.setting);
        else this.explain(`Cannot start the transform-lsp server: ${String(error)}`);
        this.setState("stopped");
      }
    });
    return this.restarts;
  }

  async stop(): Promise<void> {
    const { client, server } = this;
    this.client = this.server = undefined;
    this.rebuildWatcher?.dispose();
    this.clearFailure();
    const isRunning = client?.isRunning();
    if (client && isRunning) {
      await client.dispose().catch((error: unknown) => {
        this.log.warn(`The server did not stop in good order: ${String(error)}`);
      });
    }
    void server?.end(isRunning ? GRACE_MILLISECONDS : 0);
  }

  private start(launch: Launch): void {
    const { command, args } = launch;
    this.log.info(`Starting ${[command, ...args].join(" ")}`);
    this.rebuildWatcher = offerRestartOnRebuild(command, () => this.restart());
    const server = (this.server = new ServerProcess(launch));
    const answered = new Promise<boolean>((resolve) => {
      this.client = this.clientOf(server, () => resolve(false));
      this.client.start().then(
        () => resolve(true),
        () => resolve(false),
      );
      void server.ended.then(() => resolve(false));
    });
    void this.supervise(server, command, answered);
  }

  private clientOf(server: ServerProcess, onGarbage: () => void): LanguageClient {
    const client: LanguageClient = new QuietClient(
      "transformLsp",
      "Transform LSP",
      () => Promise.resolve(server.child),
      {
        documentSelector: SERVED,
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        initializationOptions: () => ({
          transformLsp: settings(),
          trusted: trustedFolder() !== undefined,
          previewCommand: "transformLsp.showPreview",
        }),
        middleware: {
          provideHover,
          executeCommand: (command, args, next): unknown => {
            const verb = verbOf(command);
            return verb ? executeWithProgress(client, verb, command, args) : next(command, args);
          },
        },
        initializationFailedHandler: () => false,
        errorHandler: {
          error: () => {
            onGarbage();
            return { action: ErrorAction.Continue };
          },
          closed: () => {
            void server.end(GRACE_MILLISECONDS);
            return { action: CloseAction.DoNotRestart };
          },
        },
      },
    );
    client.onNotification("transform/status", (sent: Status) => {
      if (server !== this.server) return;
      const status = { ...sent, uri: normalUri(sent.uri), run: ++this.lastRun };
      this.statuses.set(status.uri, status);
      this.statusEmitter.fire(status);
    });
    client.onNotification("transform/trials", (sent: Trials) => {
      if (server === this.server) this.trialsEmitter.fire({ ...sent, uri: normalUri(sent.uri) });
    });
    return client;
  }

  /** Follows one server to its end. Once another has replaced it, nothing is said of it. */
  private async supervise(server: ServerProcess, command: string, answered: Promise<boolean>) {
    const isCurrent = () => server === this.server;
    const timer = setTimeout(() => {
      if (isCurrent()) this.explain(`${command} has not answered in ${PATIENCE_SECONDS} seconds.`);
    }, PATIENCE_SECONDS * 1000);
    const started = await answered;
    clearTimeout(timer);
    if (started && isCurrent()) {
      this.clearFailure();
      this.setState("running");
    }
    const how = await (started ? server.ended : server.end(GRACE_MILLISECONDS));
    if (!isCurrent()) return;
    const now = Date.now();
    this.ends = this.ends.filter((time) => now - time < RESTARTS.withinMilliseconds);
    if (started && this.ends.push(now) <= RESTARTS.most) {
      this.log.warn(`The server starts again, since ${how}`);
      await this.restart();
      return;
    }
    const what = started ? "keeps ending" : "did not start as the transform-lsp server";
    this.explain(`${command} ${what}: ${how ?? "it does not speak LSP"}`);
    this.setState("stopped");
  }

  private setState(state: typeof this.currentState): void {
    this.currentState = state;
    if (state !== "running") this.statuses.clear();
    this.stateEmitter.fire();
  }

  private explain(failure: string, setting = "path"): void {
    this.clearFailure();
    this.failure = failure;
    this.log.error(failure);
    this.notice = showServerProblem(failure, setting);
  }

  private clearFailure(): void {
    this.notice?.dispose();
    this.failure = this.notice = undefined;
  }
}

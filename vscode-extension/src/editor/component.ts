import * as vscode from "vscode";

/** A part of the extension that owns listeners and other disposables. */
export class Component implements vscode.Disposable {
  private readonly owned: vscode.Disposable[] = [];

  protected own<T extends vscode.Disposable>(disposable: T): T {
    this.owned.push(disposable);
    return disposable;
  }

  protected listen<T>(event: vscode.Event<T>, listener: (value: T) => unknown): void {
    this.own(event(listener));
  }

  dispose(): void {
    for (const disposable of this.owned.splice(0).reverse()) disposable.dispose();
  }
}

/** Hands out cancellation tokens, of which only the newest is live. */
export class Latest implements vscode.Disposable {
  private source: vscode.CancellationTokenSource | undefined;

  next(): vscode.CancellationToken {
    this.cancel();
    this.source = new vscode.CancellationTokenSource();
    return this.source.token;
  }

  cancel(): void {
    this.source?.cancel();
    this.source?.dispose();
    this.source = undefined;
  }

  dispose(): void {
    this.cancel();
  }
}

/** A shorter wait would only make a mark flash. */
const LONG_WAIT_MILLISECONDS = 500;

/** Tells when something that is awaited has proved slow. */
export class Wait implements vscode.Disposable {
  isLong = false;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly onLong: () => void) {}

  /** Starts to count anew. A wait that is long already stays so. */
  begin(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.isLong = true;
      this.onLong();
    }, LONG_WAIT_MILLISECONDS);
  }

  end(): void {
    clearTimeout(this.timer);
    this.isLong = false;
  }

  dispose(): void {
    this.end();
  }
}

export function settings(scope?: vscode.Uri): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("transformLsp", scope);
}

/** Sets a key for the `when` clauses in package.json. */
export function setContext(key: string, value: boolean | string): void {
  void vscode.commands.executeCommand("setContext", `transformLsp.${key}`, value);
}

/** Opens the page on which a machine's setting takes effect: in a remote window, User hides it. */
export async function openSetting(key: string): Promise<void> {
  const inWorkspace = settings().inspect(key)?.workspaceValue !== undefined;
  const page = inWorkspace ? "Workspace" : vscode.env.remoteName ? "Remote" : "Global";
  const query = `transformLsp.${key}`;
  await vscode.commands.executeCommand(`workbench.action.open${page}Settings`, { query });
}

import * as fs from "node:fs";
import * as os from "node:os";
import * as vscode from "vscode";
import { settings } from "../editor/component";
import { type Launch, planLaunch } from "../model/launch";

export function isExecutable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The workspace folder, if it may supply programs. */
export function trustedFolder(): string | undefined {
  const { isTrusted, workspaceFolders } = vscode.workspace;
  return isTrusted ? workspaceFolders?.[0]?.uri.fsPath : undefined;
}

/**
 * In an untrusted folder VS Code itself withholds the workspace's values of these settings, as
 * `restrictedConfigurations` in package.json asks.
 */
export function launchFromSettings(extensionFolder: string): Launch {
  const config = settings();
  return planLaunch(
    {
      path: config.get("server.path", ""),
      args: config.get("server.args", []),
      dialectPlugins: config.get("server.dialectPlugins", []),
      passPlugins: config.get("server.passPlugins", []),
    },
    {
      extensionFolder,
      homeFolder: os.homedir(),
      workspaceFolder: vscode.workspace.workspaceFolders?.[0]?.uri.fsPath,
      trusted: vscode.workspace.isTrusted,
      searchPath: process.env.PATH ?? "",
      isExecutable,
    },
  );
}

/** Polls, because a linker replaces the file and a watch on it would be lost. */
export function offerRestartOnRebuild(file: string, restart: () => unknown): vscode.Disposable {
  const listener = (now: fs.Stats, before: fs.Stats) => {
    if (now.mtimeMs === before.mtimeMs || !isExecutable(file)) return;
    void vscode.window
      .showInformationMessage("The transform-lsp server was rebuilt.", "Restart")
      .then((choice) => choice && restart());
  };
  fs.watchFile(file, { interval: 3000, persistent: false }, listener);
  return new vscode.Disposable(() => {
    fs.unwatchFile(file, listener);
  });
}

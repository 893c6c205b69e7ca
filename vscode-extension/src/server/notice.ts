import * as vscode from "vscode";
import { asPlainText } from "../model/wording";

/**
 * Tells of a server that does not work, until it is disposed. A progress notification is the only
 * kind that an extension can close.
 */
export function showServerProblem(message: string, setting: string): vscode.Disposable {
  const key = encodeURIComponent(JSON.stringify([`server.${setting}`]));
  const links = [
    `[Open Setting](command:transformLsp.openSetting?${key})`,
    "[Show Log](command:transformLsp.showLog)",
  ];
  const title = `${asPlainText(message)} ${links.join(" · ")}`;
  const closing = new vscode.EventEmitter<void>();
  const closed = new Promise<void>((resolve) => closing.event(resolve));
  const location = vscode.ProgressLocation.Notification;
  void vscode.window.withProgress({ location, title, cancellable: true }, (progress) => {
    // A full bar stands still.
    progress.report({ increment: 100 });
    return closed;
  });
  return new vscode.Disposable(() => {
    closing.fire();
    closing.dispose();
  });
}

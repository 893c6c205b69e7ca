import * as vscode from "vscode";
import type { Execution } from "../server/executions";
import type { Parts } from "./parts";

/** As the lens on the entry point does. */
export async function execute({ connection, focus }: Parts, execution: Execution): Promise<void> {
  if (!focus.script || connection.state !== "running") {
    const why = focus.script ? "The server is not running." : "Put the cursor in a script first.";
    void vscode.window.showInformationMessage(why);
    return;
  }
  await vscode.commands.executeCommand(`transform-lsp.${execution}`, focus.script.uri.toString());
}

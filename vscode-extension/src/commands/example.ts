import * as vscode from "vscode";

/** Opens the walkthrough's script as a new, unsaved file. */
export async function openExample(extensionUri: vscode.Uri): Promise<void> {
  const file = vscode.Uri.joinPath(extensionUri, "walkthrough", "example.mlir");
  const content = Buffer.from(await vscode.workspace.fs.readFile(file)).toString();
  const document = await vscode.workspace.openTextDocument({ language: "mlir", content });
  await vscode.window.showTextDocument(document);
}

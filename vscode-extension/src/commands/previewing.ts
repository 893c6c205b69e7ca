import * as path from "node:path";
import * as vscode from "vscode";
import type { PreviewMode } from "../model/previewContent";
import type { Position } from "../model/protocol";
import type { Parts } from "./parts";

/** The server's code lens and code action pass a URI as text; a menu passes an object or nothing. */
export async function showPreview(
  { focus, preview }: Parts,
  uri?: unknown,
  position?: Position | null,
): Promise<void> {
  if (typeof uri === "string") {
    const script = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
    const anchor = position ? { uri: script.uri.toString(), position, execution: 0 } : undefined;
    focus.select(script, anchor);
  }
  await preview.show();
}

const MODES: (vscode.QuickPickItem & { mode: PreviewMode })[] = [
  { mode: "full", label: "Full text", description: "with the step's new ops marked" },
  { mode: "diffPrevious", label: "Diff against the step before" },
  { mode: "diffOriginal", label: "Diff against the original" },
];

export async function chooseMode({ preview }: Parts): Promise<void> {
  const choice = await vscode.window.showQuickPick(MODES, { placeHolder: "Show the payload as" });
  if (choice) await preview.show(choice.mode);
}

/** Lets go of a pin or a pause, and catches up with the cursor. */
export function release({ focus }: Parts, hold: { pinned: false } | { paused: false }): void {
  focus.hold(hold);
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  const editor = editors.find((candidate) => candidate?.document.uri.scheme === "file");
  if (editor) focus.follow(editor);
}

export async function savePreview({ preview }: Parts): Promise<void> {
  const { content } = preview;
  if (!content?.after.text) {
    void vscode.window.showInformationMessage("The preview holds no payload to save.");
    return;
  }
  const script = vscode.Uri.parse(content.script);
  const name = `${path.posix.parse(script.path).name}.out.mlir`;
  const target = await vscode.window.showSaveDialog({
    defaultUri: script.scheme === "file" ? vscode.Uri.joinPath(script, "..", name) : undefined,
    filters: { MLIR: ["mlir"] },
    title: content.state === "outOfDate" ? "Save the Out-of-Date Payload" : "Save the Payload",
  });
  if (target) await vscode.workspace.fs.writeFile(target, Buffer.from(content.after.text));
}

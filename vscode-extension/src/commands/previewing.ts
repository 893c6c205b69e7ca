import * as vscode from "vscode";
import type { PreviewMode } from "../model/previewContent";
import type { Position } from "../model/protocol";
import { isServed } from "../server/connection";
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
  const editor = editors.find((candidate) => candidate && isServed(candidate.document));
  if (editor) focus.follow(editor);
}

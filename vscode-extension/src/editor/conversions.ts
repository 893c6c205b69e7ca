import * as vscode from "vscode";
import type { Location, Position, Range } from "../model/protocol";

export function toRange({ start, end }: Range, lineOffset = 0): vscode.Range {
  return new vscode.Range(
    start.line + lineOffset,
    start.character,
    end.line + lineOffset,
    end.character,
  );
}

/** A plain copy: `vscode.Position` keeps its fields behind getters. */
export function fromPosition({ line, character }: Position): Position {
  return { line, character };
}

/** The server and VS Code escape different characters, so URIs are compared in VS Code's form. */
export function normalUri(uri: string): string {
  return vscode.Uri.parse(uri).toString();
}

export function editorsOf(uri: string): vscode.TextEditor[] {
  const wanted = normalUri(uri);
  return vscode.window.visibleTextEditors.filter(
    (editor) => editor.document.uri.toString() === wanted,
  );
}

/** Puts the cursor there, in the editor that already shows the file or else in `fallback`. */
export async function showLocation(
  { uri, range }: Location,
  options: { preserveFocus: boolean; fallback?: vscode.ViewColumn },
): Promise<void> {
  const { start } = toRange(range);
  await vscode.window.showTextDocument(vscode.Uri.parse(uri), {
    viewColumn: editorsOf(uri)[0]?.viewColumn ?? options.fallback,
    preserveFocus: options.preserveFocus,
    // A preview tab would take the place of the script's, if that is one too.
    preview: false,
    selection: new vscode.Range(start, start),
  });
}

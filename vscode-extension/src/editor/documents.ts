import * as fs from "node:fs";
import * as vscode from "vscode";
import { Bookmark, type LineReader } from "../model/bookmark";
import type { Position } from "../model/protocol";
import { holdsScript } from "../model/scriptText";

function linesOf(document: vscode.TextDocument | undefined): LineReader {
  return (line) => (document && line < document.lineCount ? document.lineAt(line).text : undefined);
}

/** `uri` is in VS Code's form. Its document need not be open. */
export function bookmarkAt(uri: string, position: Position): Bookmark {
  const document = vscode.workspace.textDocuments.find((open) => open.uri.toString() === uri);
  return new Bookmark(uri, position, linesOf(document));
}

export function followEdit(
  bookmarks: Iterable<Bookmark | undefined>,
  { document, contentChanges }: vscode.TextDocumentChangeEvent,
): void {
  const uri = document.uri.toString();
  for (const bookmark of bookmarks) {
    if (bookmark?.uri === uri) bookmark.follow(contentChanges, linesOf(document));
  }
}

/** The same for all the names that symbolic links give a file. */
export function identityOf(uri: vscode.Uri): string {
  try {
    return uri.scheme === "file" ? fs.realpathSync(uri.fsPath) : uri.toString();
  } catch {
    return uri.fsPath;
  }
}

const searched = new WeakMap<vscode.TextDocument, { version: number; found: boolean }>();

/** It is asked at each move of the cursor, and a payload can be large. */
export function hasScript(document: vscode.TextDocument): boolean {
  const { version } = document;
  const known = searched.get(document);
  const found = known?.version === version ? known.found : holdsScript(document.getText());
  searched.set(document, { version, found });
  return found;
}

/** What the tabs show; for a diff, its right side. */
export function urisInTabs(): vscode.Uri[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .flatMap(({ input }) => {
      if (input instanceof vscode.TabInputText) return [input.uri];
      return input instanceof vscode.TabInputTextDiff ? [input.modified] : [];
    });
}

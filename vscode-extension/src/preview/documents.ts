import * as vscode from "vscode";
import { Component } from "../editor/component";

export const PREVIEW_SCHEME = "transform-preview";
export const AFTER_URI = vscode.Uri.from({ scheme: PREVIEW_SCHEME, path: "/Payload.mlir" });
export const BASE_URI = vscode.Uri.from({ scheme: PREVIEW_SCHEME, path: "/Payload before.mlir" });

/**
 * The preview's two read-only documents. Their URIs never change, and VS Code applies new text as
 * minimal edits, which is what keeps the scroll position.
 */
export class PreviewDocuments
  extends Component
  implements vscode.TextDocumentContentProvider, vscode.FileDecorationProvider
{
  private readonly textEmitter = this.own(new vscode.EventEmitter<vscode.Uri>());
  private readonly badgeEmitter = this.own(new vscode.EventEmitter<vscode.Uri>());
  readonly onDidChange = this.textEmitter.event;
  readonly onDidChangeFileDecorations = this.badgeEmitter.event;

  private readonly texts = new Map<string, string>();
  private warning: string | undefined;

  constructor() {
    super();
    this.own(vscode.workspace.registerTextDocumentContentProvider(PREVIEW_SCHEME, this));
    this.own(vscode.window.registerFileDecorationProvider(this));
    // VS Code ignores a change of text that comes while it opens the document.
    this.listen(vscode.workspace.onDidOpenTextDocument, (document) => {
      const { uri } = document;
      if (uri.scheme === PREVIEW_SCHEME && !this.isCurrent(document)) this.textEmitter.fire(uri);
    });
  }

  setText(uri: vscode.Uri, text: string): void {
    if (this.texts.get(uri.path) === text) return;
    this.texts.set(uri.path, text);
    this.textEmitter.fire(uri);
  }

  /** Marks the tab, which stays in sight when the header is scrolled away. */
  setWarning(warning: string | undefined): void {
    if (warning === this.warning) return;
    this.warning = warning;
    this.badgeEmitter.fire(AFTER_URI);
  }

  /** Whether the editor has caught up with `setText`. */
  isCurrent(document: vscode.TextDocument): boolean {
    return document.getText() === this.texts.get(document.uri.path);
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.texts.get(uri.path) ?? "";
  }

  provideFileDecoration(uri: vscode.Uri): vscode.FileDecoration | undefined {
    if (this.warning === undefined || uri.scheme !== PREVIEW_SCHEME) return undefined;
    const color = new vscode.ThemeColor("list.warningForeground");
    return new vscode.FileDecoration("!", this.warning, color);
  }
}

/** The tabs that show the preview, as text or as a diff. */
export function previewTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(({ input }) => {
      if (input instanceof vscode.TabInputText) return input.uri.scheme === PREVIEW_SCHEME;
      return input instanceof vscode.TabInputTextDiff && input.modified.scheme === PREVIEW_SCHEME;
    });
}

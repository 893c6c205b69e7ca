import * as vscode from "vscode";
import { settings } from "../editor/component";

const ASKED = "askedAboutSyntaxErrors";

function isOurSyntaxError({ source, code }: vscode.Diagnostic): boolean {
  const rule = typeof code === "object" ? code.value : code;
  return source === "transform-lsp" && (rule === "syntax-error" || rule === "invalid-op");
}

/** The first time that mlir-lsp-server and we report the same line, offers to leave it to them. */
export function watchForDoubledErrors(memory: vscode.Memento): vscode.Disposable {
  const isDoubled = (uri: vscode.Uri) => {
    const all = vscode.languages.getDiagnostics(uri);
    const theirs = all.filter(({ source }) => source === "mlir");
    const lines = new Set(theirs.map(({ range }) => range.start.line));
    return all.some((found) => isOurSyntaxError(found) && lines.has(found.range.start.line));
  };
  return vscode.languages.onDidChangeDiagnostics(async ({ uris }) => {
    if (memory.get(ASKED) || !uris.some(isDoubled)) return;
    void memory.update(ASKED, true);
    const choice = await vscode.window.showInformationMessage(
      "Both transform-lsp and mlir-lsp-server report syntax errors in this file.",
      "Hide Those of transform-lsp",
    );
    if (choice) await settings().update("syntaxErrors", false, vscode.ConfigurationTarget.Global);
  });
}

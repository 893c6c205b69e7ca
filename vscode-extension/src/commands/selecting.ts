import * as path from "node:path";
import * as vscode from "vscode";
import { settings } from "../editor/component";
import { editorsOf, normalUri } from "../editor/conversions";
import { writeSetting } from "../model/settingsComment";
import { asPlainText, fileName } from "../model/wording";
import { isServed } from "../server/connection";
import type { Parts } from "./parts";

function scriptToEdit({ focus }: Parts): vscode.TextDocument | undefined {
  const active = vscode.window.activeTextEditor?.document;
  const script = (active && isServed(active) ? focus.scriptFor(active) : undefined) ?? focus.script;
  if (!script) void vscode.window.showInformationMessage("Open a transform script first.");
  return script;
}

async function writeComment(
  script: vscode.TextDocument,
  key: string,
  value: string,
  strongerSetting: string,
): Promise<void> {
  const edit = new vscode.WorkspaceEdit();
  for (const { start, end, text } of writeSetting(script.getText(), key, value)) {
    edit.replace(
      script.uri,
      new vscode.Range(script.positionAt(start), script.positionAt(end)),
      text,
    );
  }
  if (!(await vscode.workspace.applyEdit(edit))) {
    void vscode.window.showErrorMessage(
      asPlainText(`Cannot write ${key}=${value} into the script.`),
    );
    return;
  }
  // The edit is unsaved, so it must not lie out of sight.
  const viewColumn = editorsOf(script.uri.toString())[0]?.viewColumn;
  await vscode.window.showTextDocument(script, { viewColumn, preview: false });
  if (settings(script.uri).get(strongerSetting)) {
    void vscode.window.showWarningMessage(
      `The setting transformLsp.${strongerSetting} wins over this comment until you clear it.`,
    );
  }
}

export async function selectPayload(parts: Parts): Promise<void> {
  const script = scriptToEdit(parts);
  if (!script) return;
  const written = ({ fsPath }: vscode.Uri) =>
    script.isUntitled ? fsPath : path.relative(path.dirname(script.uri.fsPath), fsPath);
  const depth = (label: string) => label.split(path.sep).length;
  const found = await parts.connection.request("transform/payloads", script, {});
  const naming = (found?.paths ?? []).map((file): vscode.QuickPickItem => ({
    label: written(vscode.Uri.file(file)),
    description: "its RUN line names this script",
  }));
  const files = (await vscode.workspace.findFiles("**/*.mlir", undefined, 5000))
    .filter((uri) => uri.toString() !== script.uri.toString())
    .map((uri): vscode.QuickPickItem => ({ label: written(uri) }))
    .filter((file) => !naming.some(({ label }) => label === file.label))
    .sort((a, b) => depth(a.label) - depth(b.label) || a.label.localeCompare(b.label));
  const browse = { label: "$(folder-opened) Browse…", alwaysShow: true };
  const choice = await vscode.window.showQuickPick([...naming, ...files, browse], {
    placeHolder: "The file that the script runs on",
  });
  const browsed =
    choice === browse ? await vscode.window.showOpenDialog({ filters: { MLIR: ["mlir"] } }) : [];
  const file = choice === browse ? browsed?.[0] && written(browsed[0]) : choice?.label;
  if (file) await writeComment(script, "payload", file, "payload");
}

export async function selectEntryPoint(parts: Parts): Promise<void> {
  const script = scriptToEdit(parts);
  if (!script) return;
  const answer = await parts.connection.request("transform/entryPoints", script, {
    libraries: true,
  });
  if (!answer?.entryPoints.length) {
    void vscode.window.showInformationMessage(
      answer
        ? "Neither this script nor a library of it defines a transform.named_sequence."
        : "The server is not running.",
    );
    return;
  }
  const choice = await vscode.window.showQuickPick(
    answer.entryPoints.map(({ name, uri, selected }) => ({
      name,
      label: `@${name}`,
      description: [
        selected && "current",
        normalUri(uri) !== script.uri.toString() && fileName(uri),
      ]
        .filter(Boolean)
        .join(", "),
    })),
    { placeHolder: "The sequence to run" },
  );
  if (choice) await writeComment(script, "entry-point", choice.name, "entryPoint");
}

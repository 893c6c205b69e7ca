import * as vscode from "vscode";
import { editorsOf, normalUri, showLocation } from "../editor/conversions";
import type { Location, StepId } from "../model/protocol";
import type { Anchor } from "../model/stepTree";
import { makerOf } from "../preview/origins";
import type { Parts } from "./parts";

/** Opens a place in the script's column, so that it does not cover the preview. */
export async function showBesidePreview(
  { focus }: Parts,
  location: Location,
  preserveFocus: boolean,
): Promise<void> {
  const scriptEditor = focus.script && editorsOf(focus.script.uri.toString())[0];
  const fallback = scriptEditor?.viewColumn ?? vscode.ViewColumn.One;
  await showLocation(location, { preserveFocus, fallback });
}

/** Any text in a hover may link to this command, so it opens nothing that is not open. */
export async function showUntitled(parts: Parts, uri: string, line: number): Promise<void> {
  const isOpen = vscode.workspace.textDocuments.some(
    (document) => document.isUntitled && document.uri.toString() === normalUri(uri),
  );
  const start = { line, character: 0 };
  if (isOpen) await showBesidePreview(parts, { uri, range: { start, end: start } }, false);
}

/** Brings one execution of a statement into focus, and the cursor to the statement. */
async function goTo(parts: Parts, anchor: Anchor, preserveFocus: boolean): Promise<void> {
  const { uri, position } = anchor;
  await showBesidePreview(parts, { uri, range: { start: position, end: position } }, preserveFocus);
  if (parts.focus.script) parts.focus.select(parts.focus.script, anchor);
}

export async function selectStep(parts: Parts, id: StepId, preserveFocus = true): Promise<void> {
  const step = parts.session.snapshot?.tree.find(id);
  const anchor = step && parts.session.anchorOf(step);
  if (anchor) await goTo(parts, anchor, preserveFocus);
}

let moves = Promise.resolve();

/** Moves take turns, so that each of several quick key presses counts. */
export function moveByStep(parts: Parts, direction: 1 | -1): Promise<void> {
  const move = async () => {
    const { focus, session, stepsView } = parts;
    if (focus.paused) focus.hold({ paused: false });
    const snapshot = await session.current();
    if (!snapshot) return;
    const next = snapshot.tree.neighbour(snapshot.step?.id, direction, stepsView.hidesUnchanged);
    if (next) await goTo(parts, snapshot.tree.anchorOf(next), true);
    else {
      const end = direction === 1 ? "later" : "earlier";
      vscode.window.setStatusBarMessage(`No ${end} step ran`, 3000);
    }
  };
  moves = moves.then(move, move);
  return moves;
}

/** From an op in the preview to the step that made it or, if none did, to its source. */
export async function goToStep(parts: Parts): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const op = editor && parts.preview.opAt(editor.document, editor.selection.active);
  const maker = op && makerOf(op, parts.preview, parts.session);
  if (maker) await selectStep(parts, maker.id, false);
  else if (op?.madeBy !== undefined) {
    void vscode.window.showInformationMessage("The preview is out of date, so that step is gone.");
  } else if (op?.source) await showBesidePreview(parts, op.source, false);
  else void vscode.window.showInformationMessage("Put the cursor on an op in the preview.");
}

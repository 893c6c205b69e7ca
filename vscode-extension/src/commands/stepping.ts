import * as vscode from "vscode";
import { editorsOf, showLocation } from "../editor/conversions";
import type { Location, StepId } from "../model/protocol";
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

/** Brings one execution of a statement into focus, and the cursor to the statement. */
export async function selectStep(parts: Parts, id: StepId, preserveFocus = true): Promise<void> {
  const { snapshot } = parts.session;
  const step = snapshot?.tree.find(id);
  if (!snapshot || !step) return;
  const location = { uri: step.location.uri, range: step.nameRange };
  await showBesidePreview(parts, location, preserveFocus);
  parts.focus.select(snapshot.script, snapshot.tree.anchorOf(step));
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
    if (next) await selectStep(parts, next.id);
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

import * as vscode from "vscode";
import { openSetting } from "../editor/component";
import type { Location, Position, StepId } from "../model/protocol";
import { selectDriver } from "./driver";
import { openExample } from "./example";
import { execute } from "./executing";
import type { Parts } from "./parts";
import { chooseMode, release, showPreview } from "./previewing";
import { savePreview } from "./saving";
import { selectEntryPoint, selectPayload } from "./selecting";
import { goToStep, moveByStep, selectStep, showBesidePreview, showUntitled } from "./stepping";

export function registerCommands(parts: Parts, extensionUri: vscode.Uri): vscode.Disposable {
  const { connection, focus, stepsView } = parts;
  const commands: Record<string, (...args: never[]) => unknown> = {
    restart: () => connection.restart(),
    showLog: () => connection.log.show(),
    showPreview: (uri?: unknown, position?: Position) => showPreview(parts, uri, position),
    choosePreviewMode: () => chooseMode(parts),
    showLoops: () => parts.preview.showLoops(true),
    showIr: () => parts.preview.showLoops(false),
    verify: () => execute(parts, "verify"),
    benchmark: () => execute(parts, "benchmark"),
    tune: () => execute(parts, "tune"),
    savePreview: () => savePreview(parts),
    pin: () => focus.hold({ pinned: true }),
    unpin: () => release(parts, { pinned: false }),
    pause: () => focus.hold({ paused: true }),
    resume: () => release(parts, { paused: false }),
    nextStep: () => moveByStep(parts, 1),
    previousStep: () => moveByStep(parts, -1),
    goToStep: () => goToStep(parts),
    hideUnchangedSteps: () => stepsView.hideUnchanged(true),
    showUnchangedSteps: () => stepsView.hideUnchanged(false),
    selectPayload: () => selectPayload(parts),
    selectEntryPoint: () => selectEntryPoint(parts),
    selectDriver: () => selectDriver(parts),
    openExample: () => openExample(extensionUri),
    // For rows and links; not in the palette.
    selectStep: (id: StepId) => selectStep(parts, id),
    showLocation: (location: Location) => showBesidePreview(parts, location, true),
    showUntitled: (uri: string, line: number) => showUntitled(parts, uri, line),
    openSetting,
  };
  return vscode.Disposable.from(
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`transformLsp.${name}`, run),
    ),
  );
}

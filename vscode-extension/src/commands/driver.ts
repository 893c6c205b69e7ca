import * as fs from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import { settings } from "../editor/component";
import { findDrivers, isPlainName } from "../model/drivers";
import type { Connection } from "../server/connection";
import { isExecutable, trustedFolder } from "../server/program";
import type { Parts } from "./parts";

const DECLINED = "declinedDrivers";

function programsIn(folder: string, wanted: (name: string) => boolean): string[] {
  try {
    return fs
      .readdirSync(folder)
      .filter((name) => wanted(name) && isExecutable(path.join(folder, name)));
  } catch {
    return [];
  }
}

async function chooseDriver(named: string | undefined): Promise<void> {
  const workspaceFolder = trustedFolder();
  const searchPath = process.env.PATH ?? "";
  const found = findDrivers(named, { workspaceFolder, searchPath, programsIn }).map((driver) => ({
    label: driver.setting,
    description: driver.named ? `${driver.file}, named by the RUN line` : driver.file,
    setting: driver.setting,
  }));
  const browse = { label: "$(folder-opened) Browse…", alwaysShow: true, setting: undefined };
  const none = { label: "No driver", description: "the built-in MLIR", setting: "" };
  const choice = await vscode.window.showQuickPick([...found, browse, none], {
    placeHolder: "The *-opt program that reads and runs scripts",
  });
  const setting =
    choice === browse
      ? (await vscode.window.showOpenDialog({ openLabel: "Select Driver" }))?.[0]?.fsPath
      : choice?.setting;
  if (setting === undefined) return;
  // A driver belongs to its project, but an untrusted folder's settings are not read.
  const { Global, Workspace } = vscode.ConfigurationTarget;
  await settings().update(
    "driver.path",
    setting,
    workspaceFolder === undefined ? Global : Workspace,
  );
}

export function selectDriver({ connection, focus }: Parts): Promise<void> {
  return chooseDriver(focus.script && connection.statusOf(focus.script)?.otherDriver);
}

/** Asks once for each program that a RUN line names. Only the user's choice starts one. */
export function offerDrivers(connection: Connection, memory: vscode.Memento): vscode.Disposable {
  const offered = new Set<string>();
  const declined = () => memory.get<string[]>(DECLINED, []);
  return connection.onStatus(async ({ otherDriver: name, runs }) => {
    if (!name || !isPlainName(name) || !runs?.length) return;
    if (offered.has(name) || declined().includes(name)) return;
    offered.add(name);
    const choice = await vscode.window.showInformationMessage(
      `This file's RUN line uses ${name}. Select it as the driver to run scripts with its ops.`,
      "Select Driver",
      "Don't Ask Again",
    );
    if (choice === "Select Driver") await chooseDriver(name);
    else if (choice) await memory.update(DECLINED, [...declined(), name]);
  });
}

import * as vscode from "vscode";
import type { Location } from "../model/protocol";

export class Row extends vscode.TreeItem {
  constructor(
    label: string,
    readonly children: Row[] = [],
    open = false,
  ) {
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    super(label, children.length === 0 ? None : open ? Expanded : Collapsed);
  }
}

export function showCommand(location: Location): vscode.Command {
  return { title: "Show", command: "transformLsp.showLocation", arguments: [location] };
}

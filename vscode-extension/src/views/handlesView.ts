import * as vscode from "vscode";
import { Component } from "../editor/component";
import type { Handle, PayloadItem } from "../model/protocol";
import { briefOpName } from "../model/wording";
import type { Session } from "../session/session";
import { Row, showCommand } from "./rows";

const KIND_ICONS = { op: "symbol-variable", value: "symbol-field", param: "symbol-constant" };

function itemRow(item: PayloadItem): Row {
  const row = new Row(item.opName || item.text);
  row.description = item.types.join(", ");
  row.tooltip = new vscode.MarkdownString().appendCodeblock(item.text, "mlir");
  if (item.madeBy !== undefined) {
    row.command = { title: "Select", command: "transformLsp.selectStep", arguments: [item.madeBy] };
  } else if (item.source) row.command = showCommand(item.source);
  return row;
}

function handleRow(handle: Handle, index: number): Row {
  const { name, holding, state, reason } = handle;
  const items = holding?.items.map(itemRow) ?? [];
  if (holding && holding.count > items.length) {
    items.push(new Row(`and ${holding.count - items.length} more`));
  }
  const row = new Row(name, items);
  row.id = `${index}${name}`;
  if (state === "live") {
    row.description = holding?.summary ?? handle.type;
    row.tooltip = `${name} : ${handle.type}`;
    row.iconPath = new vscode.ThemeIcon(KIND_ICONS[handle.kind]);
  } else {
    row.description = reason ?? state;
    row.tooltip =
      `${name} is dead: ${reason ?? state}` + (holding ? `\nIt held: ${holding.summary}` : "");
    row.iconPath = new vscode.ThemeIcon(
      "circle-slash",
      new vscode.ThemeColor("disabledForeground"),
    );
  }
  return row;
}

/** The live and the dead handles after the step in focus, newest first. */
export class HandlesView extends Component implements vscode.TreeDataProvider<Row> {
  private readonly emitter = this.own(new vscode.EventEmitter<undefined>());
  readonly onDidChangeTreeData = this.emitter.event;
  private groups: Row[] = [];

  constructor(session: Session) {
    super();
    const view = this.own(
      vscode.window.createTreeView("transformLsp.handles", { treeDataProvider: this }),
    );
    this.listen(session.onDidChange, () => {
      const { handles = [], step } = session.snapshot ?? {};
      const group = (label: string, live: boolean) => {
        const rows = handles.flatMap((handle, i) =>
          (handle.state === "live") === live ? [handleRow(handle, i)] : [],
        );
        const row = new Row(label, rows.reverse(), true);
        row.id = label;
        row.description = `${rows.length}`;
        return rows.length > 0 ? [row] : [];
      };
      this.groups = [...group("Live", true), ...group("Dead", false)];
      view.description = step && `after ${briefOpName(step.opName)}`;
      view.message = session.notice;
      this.emitter.fire(undefined);
    });
  }

  getChildren(row?: Row): Row[] {
    return row ? row.children : this.groups;
  }

  getTreeItem(row: Row): Row {
    return row;
  }
}

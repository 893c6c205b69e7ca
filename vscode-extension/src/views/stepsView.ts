import * as vscode from "vscode";
import { Component, setContext } from "../editor/component";
import type { Outcome, Step, StepId } from "../model/protocol";
import { isEventful, iterationsOf, type StepTree } from "../model/stepTree";
import {
  asPlainText,
  briefOpName,
  describeStep,
  fileName,
  listCounts,
  OUTCOME_WORDS,
} from "../model/wording";
import type { Session } from "../session/session";

interface Row {
  /** The place in the tree; unlike a step's id it mostly outlives an edit, and with it the folding. */
  id: string;
  parent: Row | undefined;
  children: Row[];
  /** For the row of an iteration, its last step. */
  step: Step;
  iteration?: string;
}

const icon = (name: string, color: string) =>
  new vscode.ThemeIcon(name, new vscode.ThemeColor(color));
const ICONS: Record<Outcome, vscode.ThemeIcon> = {
  success: icon("pass-filled", "testing.iconPassed"),
  silenceableFailure: icon("warning", "list.warningForeground"),
  definiteFailure: icon("error", "testing.iconFailed"),
  stopped: icon("circle-slash", "testing.iconSkipped"),
  aborted: icon("flame", "testing.iconFailed"),
};
const UNCHANGED_ICON = icon("check", "descriptionForeground");

function labelOf(step: Step, isRoot: boolean): string {
  if (isRoot && step.children[0]?.sequence) return `@${step.children[0].sequence}`;
  const callee = step.opName === "transform.include" ? step.children[0]?.sequence : undefined;
  const name = callee ? `include @${callee}` : briefOpName(step.opName);
  return `${step.nameRange.start.line + 1}: ${name}`;
}

function tooltipOf(step: Step): string {
  const place = `${fileName(step.location.uri)}:${step.nameRange.start.line + 1}`;
  return [
    `${step.opName} (${place}): ${OUTCOME_WORDS[step.outcome]}`,
    step.message,
    step.added.length > 0 && `Added ${listCounts(step.added)}`,
    step.removed.length > 0 && `Removed ${listCounts(step.removed)}`,
    `Payload ops after it: ${step.payloadOps}`,
    step.rejections > 0 && `Candidates that its matchers rejected: ${step.rejections}`,
    ...step.killed.map(({ name, reason }) => `${name} is dead: ${reason}`),
    step.output?.slice(0, 2000),
  ]
    .filter(Boolean)
    .join("\n");
}

/** The tree of executed steps, with the one in focus selected. */
export class StepsView extends Component implements vscode.TreeDataProvider<Row> {
  private readonly emitter = this.own(new vscode.EventEmitter<undefined>());
  readonly onDidChangeTreeData = this.emitter.event;
  private readonly view: vscode.TreeView<Row>;

  hidesUnchanged = false;
  private tree: StepTree | undefined;
  private roots: Row[] = [];
  private readonly rows = new Map<StepId, Row>();
  /** By a row's id: how often it was deselected. */
  private readonly deselections = new Map<string, number>();

  constructor(private readonly session: Session) {
    super();
    this.view = this.own(
      vscode.window.createTreeView("transformLsp.steps", { treeDataProvider: this }),
    );
    this.listen(session.onDidChange, () => {
      if (session.snapshot?.tree !== this.tree) this.rebuild();
      const reason = this.roots.length === 0 ? this.tree?.runs[0]?.reason : undefined;
      this.view.message = session.notice ?? (reason && asPlainText(reason));
      this.selectFocused();
    });
    this.listen(this.view.onDidChangeVisibility, () => {
      this.selectFocused();
    });
  }

  hideUnchanged(hide: boolean): void {
    this.hidesUnchanged = hide;
    setContext("hidesUnchanged", hide);
    this.rebuild();
    this.selectFocused();
  }

  getChildren(row?: Row): Row[] {
    return row ? row.children : this.roots;
  }

  getParent(row: Row): Row | undefined {
    return row.parent;
  }

  getTreeItem({ id, parent, children, step, iteration }: Row): vscode.TreeItem {
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    const folding = children.length === 0 ? None : parent ? Collapsed : Expanded;
    const item = new vscode.TreeItem(iteration ?? labelOf(step, !parent), folding);
    item.id = `${id}:${this.deselections.get(id) ?? 0}`;
    item.command = { title: "Select", command: "transformLsp.selectStep", arguments: [step.id] };
    if (iteration !== undefined) {
      item.iconPath =
        step.outcome === "success" ? new vscode.ThemeIcon("sync") : ICONS[step.outcome];
      return item;
    }
    item.description = describeStep(step);
    item.tooltip = tooltipOf(step);
    const idle = step.outcome === "success" && !step.changedPayload;
    item.iconPath = idle ? UNCHANGED_ICON : ICONS[step.outcome];
    return item;
  }

  private rebuild(): void {
    const { snapshot } = this.session;
    this.tree = snapshot?.tree;
    this.rows.clear();
    this.roots = (this.tree?.roots ?? []).map((root, i) => this.rowOf(root, `${i}`, undefined));
    this.view.description = snapshot && fileName(snapshot.script);
    this.emitter.fire(undefined);
  }

  private rowOf(step: Step, id: string, parent: Row | undefined): Row {
    const row: Row = { id, parent, step, children: [] };
    this.rows.set(step.id, row);
    const addSteps = (under: Row, steps: readonly Step[]) => {
      steps.forEach((child, i) => {
        if (this.hidesUnchanged && !isEventful(child)) return;
        under.children.push(this.rowOf(child, `${under.id}/${i}`, under));
      });
    };
    const iterations = iterationsOf(step);
    if (iterations.length <= 1) addSteps(row, step.children);
    else {
      iterations.forEach((steps, i) => {
        const last = steps.at(-1) ?? step;
        const iteration =
          last.sequence === step.sequence ? `Iteration ${i + 1}` : `@${last.sequence}`;
        const group: Row = { id: `${id}#${i}`, parent: row, step: last, iteration, children: [] };
        addSteps(group, steps);
        if (group.children.length > 0) row.children.push(group);
      });
    }
    return row;
  }

  private selectFocused(): void {
    const step = this.session.snapshot?.step;
    const row = step && this.rows.get(step.id);
    const selected = this.view.selection[0];
    if (!row && selected) {
      // VS Code has no call to clear a selection, but drops that of a row whose id is gone.
      this.deselections.set(selected.id, (this.deselections.get(selected.id) ?? 0) + 1);
      this.emitter.fire(undefined);
    }
    // Revealing a row would also open a hidden view.
    if (!row || !this.view.visible || selected === row) return;
    // It is refused if a newer tree has replaced the row, and that tree selects for itself.
    this.view.reveal(row, { select: true, focus: false }).then(undefined, () => undefined);
  }
}

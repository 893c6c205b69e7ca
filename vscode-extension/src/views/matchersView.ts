import * as vscode from "vscode";
import { Component, Latest, setContext } from "../editor/component";
import type { MatcherAttempt, MatcherCandidate, MatcherTable, Step } from "../model/protocol";
import type { Connection } from "../server/connection";
import type { Focus } from "../session/focus";
import type { Session } from "../session/session";
import { Row, showCommand } from "./rows";

const ICONS = { taken: "pass", shadowed: "warning", rejected: "circle-slash" };

function triesMatchers({ opName, children }: Step): boolean {
  return /\.(foreach_match|collect_matching)$/.test(opName) || children.some(triesMatchers);
}

function verdictOf({ outcome, location, reason, predicate }: MatcherAttempt): string {
  if (outcome === "taken") return "takes it";
  if (outcome === "shadowed") return "would accept it, but comes too late";
  return `line ${location.range.start.line + 1}: ${reason === "" ? predicate : reason}`;
}

function attemptRow(attempt: MatcherAttempt): Row {
  const row = new Row(`@${attempt.matcher}`);
  row.description = row.tooltip = verdictOf(attempt);
  row.iconPath = new vscode.ThemeIcon(ICONS[attempt.outcome]);
  row.command = showCommand(attempt.location);
  return row;
}

function candidateRow({ opName, types, source, attempts }: MatcherCandidate): Row {
  const row = new Row(opName, attempts.map(attemptRow));
  const taker = attempts.find(({ outcome }) => outcome === "taken");
  const closest = attempts.find((attempt) => attempt.closest);
  if (taker) row.description = `@${taker.matcher}`;
  else if (closest) row.description = `not @${closest.matcher}, ${verdictOf(closest)}`;
  row.tooltip = `${opName} : ${types}`;
  if (attempts.length > 0)
    row.iconPath = new vscode.ThemeIcon(taker ? ICONS.taken : ICONS.rejected);
  if (source) row.command = showCommand(source);
  return row;
}

function tableRow({ opName, location, candidates }: MatcherTable): Row {
  const rows = candidates.filter(({ attempts }) => attempts.length > 0).map(candidateRow);
  const others = candidates.filter(({ attempts }) => attempts.length === 0).map(candidateRow);
  if (others.length > 0) rows.push(new Row(`${others.length} that no matcher is for`, others));
  const row = new Row(opName, rows, true);
  row.description = `line ${location.range.start.line + 1}`;
  return row;
}

/** What the matchers made of each op. That takes a run of its own, so it is asked only when seen. */
export class MatchersView extends Component implements vscode.TreeDataProvider<Row> {
  private readonly emitter = this.own(new vscode.EventEmitter<undefined>());
  readonly onDidChangeTreeData = this.emitter.event;
  private readonly view = this.own(
    vscode.window.createTreeView("transformLsp.matchers", { treeDataProvider: this }),
  );
  private readonly latest = this.own(new Latest());
  private tables: Row[] = [];
  /** The run that is on show, or has been asked for. */
  private run: number | undefined;
  private reason: string | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly focus: Focus,
    private readonly session: Session,
  ) {
    super();
    this.listen(session.onDidChange, () => this.update());
    this.listen(this.view.onDidChangeVisibility, () => this.update());
  }

  getChildren(row?: Row): Row[] {
    return row ? row.children : this.tables;
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  private async update(): Promise<void> {
    const { snapshot } = this.session;
    const { script } = this.focus;
    setContext("hasMatchers", snapshot?.tree.roots.some(triesMatchers) ?? false);
    if (snapshot && script && this.view.visible && snapshot.run !== this.run) {
      this.run = snapshot.run;
      this.view.message = "Running…";
      const token = this.latest.next();
      const answer = await this.connection.request("transform/matchers", script, {}, token);
      if (token.isCancellationRequested) return;
      this.tables = answer?.tables.map(tableRow) ?? [];
      this.reason = answer ? answer.reason : "the server gave no answer; see its log";
      this.emitter.fire(undefined);
    }
    this.view.message = this.session.notice ?? this.reason;
  }
}

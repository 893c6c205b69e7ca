import * as vscode from "vscode";
import { Component, Latest, settings, Wait } from "../editor/component";
import { fromPosition, normalUri } from "../editor/conversions";
import { bookmarkAt, followEdit } from "../editor/documents";
import type { Bookmark } from "../model/bookmark";
import type { Handle, Position, Step, StepQuery } from "../model/protocol";
import { handlesNamed, valueNameAt } from "../model/scriptText";
import { type Anchor, StepTree } from "../model/stepTree";
import type { Connection } from "../server/connection";
import type { Focus } from "./focus";

/** Long enough to skip the lines that a held arrow key passes. */
const SETTLE_MILLISECONDS = 40;

/** What one run says about the step in focus. */
export interface Snapshot {
  script: string;
  run: number;
  tree: StepTree;
  query: StepQuery;
  step: Step | undefined;
  handles: Handle[];
  underCursor: Handle[];
}

/** Brings the steps' URIs into VS Code's form, and gives the files that they name. */
function normaliseUris(
  steps: readonly Step[],
  known = new Map<string, string>(),
): Iterable<string> {
  for (const { location, children } of steps) {
    const uri = known.get(location.uri) ?? normalUri(location.uri);
    known.set(location.uri, uri);
    location.uri = uri;
    normaliseUris(children, known);
  }
  return known.values();
}

function keyOf(uri: string, { line, character }: Position): string {
  return `${line}:${character}:${uri}`;
}

/** Asks the server about the step in focus, whenever the focus or the run changes. */
export class Session extends Component {
  private readonly emitter = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.emitter.event;

  snapshot: Snapshot | undefined;
  /** Why the snapshot is not being kept up to date. */
  heldBecause: string | undefined;

  private readonly latest = this.own(new Latest());
  private timer: NodeJS.Timeout | undefined;
  private readonly wait = this.own(new Wait(() => this.emitter.fire()));
  private readonly waiters: (() => void)[] = [];
  /** Where the snapshot's statements lie now, by where they lay in its run. */
  private statements = new Map<string, Bookmark>();

  constructor(
    private readonly connection: Connection,
    private readonly focus: Focus,
  ) {
    super();
    const schedule = () => {
      clearTimeout(this.timer);
      this.latest.cancel();
      this.timer = setTimeout(() => void this.refresh(), SETTLE_MILLISECONDS);
      for (const wake of this.waiters.splice(0)) wake();
    };
    this.listen(focus.onDidChange, schedule);
    this.listen(connection.onDidChangeState, schedule);
    this.listen(vscode.workspace.onDidSaveTextDocument, schedule);
    this.listen(vscode.workspace.onDidChangeConfiguration, schedule);
    this.listen(connection.onStatus, ({ uri }) => {
      if (uri === focus.script?.uri.toString()) schedule();
    });
    this.listen(vscode.workspace.onDidChangeTextDocument, (event) => {
      followEdit(this.statements.values(), event);
    });
  }

  /** Whether the run that is to replace the snapshot has proved slow. */
  get isWaiting(): boolean {
    return this.wait.isLong;
  }

  /** What a view says above its rows if they are not current. */
  get notice(): string | undefined {
    if (this.isWaiting) return this.snapshot ? "Out of date: the script is running" : "Running…";
    if (!this.snapshot) return undefined;
    if (this.heldBecause !== undefined) return `Out of date: ${this.heldBecause}`;
    return this.focus.paused ? "Paused" : undefined;
  }

  /** A snapshot of the focus as it is now, once the script's run is over. */
  async current(): Promise<Snapshot | undefined> {
    for (;;) {
      const { script } = this.focus;
      if (!script || this.reasonToHold(script) !== undefined) return undefined;
      const run = this.connection.settledRun(script);
      if (run === undefined) await new Promise<void>((wake) => this.waiters.push(wake));
      else {
        const snapshot = await this.load(script, run);
        if (this.connection.settledRun(script) === run) return snapshot;
      }
    }
  }

  /** Names a step of the snapshot in the text as it is now, which may have been edited since. */
  anchorOf(step: Step): Anchor | undefined {
    const anchor = this.snapshot?.tree.anchorOf(step);
    const moved = anchor && this.statements.get(keyOf(anchor.uri, anchor.position));
    return moved ? { ...anchor, position: moved.position } : anchor;
  }

  override dispose(): void {
    clearTimeout(this.timer);
    super.dispose();
  }

  private async refresh(): Promise<void> {
    const token = this.latest.next();
    const { script, paused } = this.focus;
    this.heldBecause = this.reasonToHold(script);
    if (script?.uri.toString() !== this.snapshot?.script) this.take(undefined);
    if (script && !paused && this.heldBecause === undefined) {
      this.wait.begin();
      const run = this.connection.settledRun(script);
      // The end of the run brings us back here.
      if (run === undefined) return;
      const snapshot = await this.load(script, run, token);
      if (token.isCancellationRequested || this.connection.settledRun(script) !== run) return;
      if (snapshot) this.take(snapshot);
      else this.heldBecause = "the server gave no answer; see its log";
    }
    this.wait.end();
    this.emitter.fire();
  }

  private take(snapshot: Snapshot | undefined): void {
    if (snapshot?.tree !== this.snapshot?.tree) {
      this.statements = new Map();
      for (const { uri, position } of snapshot?.tree.statements() ?? []) {
        const key = keyOf(uri, position);
        if (!this.statements.has(key)) this.statements.set(key, bookmarkAt(uri, position));
      }
    }
    this.snapshot = snapshot;
  }

  private reasonToHold(script: vscode.TextDocument | undefined): string | undefined {
    if (!script) return "the script is closed";
    if (this.connection.state !== "running") return "the server is not running";
    const config = settings(script.uri);
    const onSave = [config.get("run"), config.get("preview.refresh")].includes("onSave");
    return onSave && script.isDirty ? "save the script to refresh" : undefined;
  }

  private async load(
    script: vscode.TextDocument,
    run: number,
    token?: vscode.CancellationToken,
  ): Promise<Snapshot | undefined> {
    const last = this.snapshot;
    const tree = last?.run === run ? last.tree : await this.loadTree(script, token);
    if (!tree) return undefined;
    const query = this.queryFor(script, tree);
    const answer = await this.connection.request("transform/handles", script, query, token);
    if (!answer) return undefined;
    const { handles } = answer;
    const underCursor = await this.handlesUnderCursor(script, handles, token);
    if (token?.isCancellationRequested) return undefined;
    const step = tree.find(query.step ?? answer.step);
    return { script: script.uri.toString(), run, tree, query, step, handles, underCursor };
  }

  private async loadTree(script: vscode.TextDocument, token?: vscode.CancellationToken) {
    const params = { holdings: false };
    const answer = await this.connection.request("transform/steps", script, params, token);
    if (!answer) return undefined;
    this.focus.noteReached(normaliseUris(answer.steps));
    return new StepTree(answer.steps, answer.runs);
  }

  /** The server knows the first execution at a position in the script; the tree knows the rest. */
  private queryFor(script: vscode.TextDocument, tree: StepTree): StepQuery {
    const { anchor, chosen } = this.focus;
    if (!anchor) return {};
    const step = tree.resolveNear(anchor, chosen);
    if (anchor.uri !== script.uri.toString()) return { step: step?.id };
    const isFirst = step === tree.resolve(anchor);
    return { position: anchor.position, step: isFirst ? undefined : step?.id };
  }

  private async handlesUnderCursor(
    script: vscode.TextDocument,
    inScope: readonly Handle[],
    token?: vscode.CancellationToken,
  ): Promise<Handle[]> {
    const editor = vscode.window.activeTextEditor;
    if (!editor) return [];
    const { document } = editor;
    const position = fromPosition(editor.selection.active);
    const name = valueNameAt(document.lineAt(position.line).text, position.character);
    if (name === undefined) return [];
    const { anchor } = this.focus;
    if (anchor?.uri === document.uri.toString() && anchor.position.line === position.line) {
      // The server cannot be given a position in a library.
      if (document !== script) return handlesNamed(inScope, name);
      if (anchor.position.character === position.character) {
        return inScope.filter((handle) => handle.atCursor);
      }
    }
    if (document !== script) return [];
    const answer = await this.connection.request("transform/handles", script, { position }, token);
    return answer?.handles.filter((handle) => handle.atCursor) ?? [];
  }
}

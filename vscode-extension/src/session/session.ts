import * as vscode from "vscode";
import { Component, Latest, settings } from "../editor/component";
import { fromPosition, normalUri } from "../editor/conversions";
import type { Handle, Step, StepQuery } from "../model/protocol";
import { handlesNamed, valueNameAt } from "../model/scriptText";
import { StepTree } from "../model/stepTree";
import type { Connection } from "../server/connection";
import type { Focus } from "./focus";

/** Long enough to skip the lines that a held arrow key passes. */
const SETTLE_MILLISECONDS = 40;

/** What one run says about the step in focus. */
export interface Snapshot {
  script: vscode.TextDocument;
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

/** Asks the server about the step in focus, whenever the focus or the run changes. */
export class Session extends Component {
  private readonly emitter = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.emitter.event;

  snapshot: Snapshot | undefined;
  /** Why the snapshot is not being kept up to date. */
  heldBecause: string | undefined;

  private readonly latest = this.own(new Latest());
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly focus: Focus,
  ) {
    super();
    const schedule = () => {
      clearTimeout(this.timer);
      this.latest.cancel();
      this.timer = setTimeout(() => void this.refresh(), SETTLE_MILLISECONDS);
    };
    this.listen(focus.onDidChange, schedule);
    this.listen(connection.onDidChangeState, schedule);
    this.listen(vscode.workspace.onDidSaveTextDocument, schedule);
    this.listen(vscode.workspace.onDidChangeConfiguration, schedule);
    this.listen(connection.onStatus, ({ uri, state }) => {
      if (state === "idle" && uri === focus.script?.uri.toString()) schedule();
    });
  }

  /** A snapshot of the focus as it is now, if the script's run is over. */
  async current(): Promise<Snapshot | undefined> {
    const { script } = this.focus;
    const run = script && this.connection.settledRun(script);
    if (!script || run === undefined || this.reasonToHold(script) !== undefined) return undefined;
    return this.load(script, run);
  }

  override dispose(): void {
    clearTimeout(this.timer);
    super.dispose();
  }

  private async refresh(): Promise<void> {
    const token = this.latest.next();
    const { script, paused } = this.focus;
    this.heldBecause = this.reasonToHold(script);
    if (script !== this.snapshot?.script) this.snapshot = undefined;
    if (script && !paused && this.heldBecause === undefined) {
      const run = this.connection.settledRun(script);
      // The end of the run brings us back here.
      if (run === undefined) return;
      const snapshot = await this.load(script, run, token);
      if (!snapshot || this.connection.settledRun(script) !== run) return;
      this.snapshot = snapshot;
    }
    this.emitter.fire();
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
    const tree =
      last?.script === script && last.run === run ? last.tree : await this.loadTree(script, token);
    if (!tree) return undefined;
    const query = this.queryFor(script, tree);
    const answer = await this.connection.request("transform/handles", script, query, token);
    if (!answer) return undefined;
    const { handles } = answer;
    const underCursor = await this.handlesUnderCursor(script, handles, token);
    if (token?.isCancellationRequested) return undefined;
    const step = tree.find(query.step ?? answer.step);
    return { script, run, tree, query, step, handles, underCursor };
  }

  private async loadTree(script: vscode.TextDocument, token?: vscode.CancellationToken) {
    const params = { holdings: false };
    const answer = await this.connection.request("transform/steps", script, params, token);
    if (!answer) return undefined;
    this.focus.noteLibraries(normaliseUris(answer.steps));
    return new StepTree(answer.steps, answer.runs);
  }

  /** The server knows the first execution at a position in the script; the tree knows the rest. */
  private queryFor(script: vscode.TextDocument, tree: StepTree): StepQuery {
    const { anchor } = this.focus;
    if (!anchor) return {};
    if (anchor.uri !== script.uri.toString()) return { step: tree.resolve(anchor)?.id };
    const step = anchor.execution > 0 ? tree.resolve(anchor)?.id : undefined;
    return { position: anchor.position, step };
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

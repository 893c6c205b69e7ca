import type * as vscode from "vscode";
import { offerDrivers } from "./commands/driver";
import { registerCommands } from "./commands/register";
import { setContext } from "./editor/component";
import { PayloadMarks } from "./preview/marks";
import { registerOriginHover } from "./preview/origins";
import { Preview } from "./preview/preview";
import { Connection } from "./server/connection";
import { watchForDoubledErrors } from "./server/neighbour";
import { Focus } from "./session/focus";
import { Session } from "./session/session";
import { HandlesView } from "./views/handlesView";
import { MatchersView } from "./views/matchersView";
import { ScriptMarks } from "./views/scriptMarks";
import { StatusItem } from "./views/statusItem";
import { StepsView } from "./views/stepsView";
import { TrialsView } from "./views/trialsView";

let connection: Connection | undefined;

export function activate(context: vscode.ExtensionContext): void {
  connection = new Connection(context.extensionPath);
  const focus = new Focus(connection);
  const session = new Session(connection, focus);
  const preview = new Preview(connection, focus, session, context.workspaceState);
  const stepsView = new StepsView(session);
  const parts = { connection, focus, session, preview, stepsView };
  context.subscriptions.push(
    ...Object.values(parts),
    new HandlesView(session),
    new MatchersView(connection, focus, session),
    new TrialsView(connection, context.extensionUri),
    new StatusItem(connection, focus),
    new ScriptMarks(connection, focus, context.extensionUri),
    new PayloadMarks(session, preview),
    registerOriginHover(preview, session),
    registerCommands(parts, context.extensionUri),
    offerDrivers(connection, context.workspaceState),
    watchForDoubledErrors(context.globalState),
  );
  setContext("active", true);
  void connection.restart();
}

export async function deactivate(): Promise<void> {
  await connection?.stop();
}

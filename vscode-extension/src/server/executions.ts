import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import {
  ExecuteCommandRequest,
  type LanguageClient,
  LSPErrorCodes,
  ResponseError,
  WorkDoneProgress,
} from "vscode-languageclient/node";
import { asPlainText, fileName } from "../model/wording";

const VERBS = { verify: "Verifying", benchmark: "Timing", tune: "Tuning" };
export type Execution = keyof typeof VERBS;

/** The verb for a command of the server's, if it executes the payload. */
export function verbOf(command: string): string | undefined {
  return Object.entries(VERBS).find(([name]) => command === `transform-lsp.${name}`)?.[1];
}

/** The library would show its progress in the status bar, where it cannot be cancelled. */
export async function executeWithProgress(
  client: LanguageClient,
  verb: string,
  command: string,
  args: unknown[],
): Promise<void> {
  const title = asPlainText(`${verb} ${fileName(String(args[0]))}`);
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  await vscode.window.withProgress(options, async (progress, cancellation) => {
    const workDoneToken = randomUUID();
    let shown = 0;
    const listener = client.onProgress(WorkDoneProgress.type, workDoneToken, (value) => {
      if (value.kind !== "report") return;
      const increment = value.percentage === undefined ? undefined : value.percentage - shown;
      shown = value.percentage ?? shown;
      progress.report({ message: value.message, increment });
    });
    try {
      const params = { command, arguments: args, workDoneToken };
      await client.sendRequest(ExecuteCommandRequest.type, params, cancellation);
    } catch (error) {
      if (!(error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled))
        void vscode.window.showErrorMessage(asPlainText(`${title} failed: ${String(error)}`));
    } finally {
      listener.dispose();
    }
  });
}

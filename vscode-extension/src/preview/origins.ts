import * as vscode from "vscode";
import type { PreviewOp } from "../model/previewOps";
import type { Step } from "../model/protocol";
import { fileName, shortOpName } from "../model/wording";
import type { Session } from "../session/session";
import { PREVIEW_SCHEME } from "./documents";
import type { Preview } from "./preview";

/** The step that made an op of the preview, unless the preview is of an earlier run. */
export function makerOf(op: PreviewOp, preview: Preview, session: Session): Step | undefined {
  const { snapshot } = session;
  return snapshot && snapshot.run === preview.content?.run
    ? snapshot.tree.find(op.madeBy)
    : undefined;
}

/** Tells, on an op in the preview, which step made it and from what. */
export function registerOriginHover(preview: Preview, session: Session): vscode.Disposable {
  return vscode.languages.registerHoverProvider(
    { scheme: PREVIEW_SCHEME },
    {
      provideHover(document, position) {
        const op = preview.opAt(document, position);
        if (!op) return undefined;
        const text = new vscode.MarkdownString();
        text.isTrusted = { enabledCommands: ["transformLsp.selectStep"] };
        const maker = makerOf(op, preview, session);
        if (maker) {
          const link = `command:transformLsp.selectStep?${encodeURIComponent(`[${maker.id}]`)}`;
          text.appendMarkdown("Made by [").appendText(shortOpName(maker.opName));
          text.appendMarkdown(`](${link}) at line ${maker.nameRange.start.line + 1}. `);
        }
        if (op.source) {
          const place = `${fileName(op.source.uri)}:${op.source.range.start.line + 1}`;
          text.appendText(`${op.madeBy === undefined ? "Written at" : "Comes from"} ${place}.`);
        }
        return text.value === "" ? undefined : new vscode.Hover(text);
      },
    },
  );
}

import * as path from "node:path";
import * as vscode from "vscode";
import { asPlainText } from "../model/wording";
import type { Snapshot } from "../session/session";
import type { Parts } from "./parts";

type Payload = { script: string; text: string; title: string } | { refusal: string };

/** The server prints it anew: the preview leaves out resources, and waits while its tab is covered. */
async function askFor({ connection, focus }: Parts, snapshot: Snapshot): Promise<Payload> {
  const params = { ...snapshot.query, asFile: true } as const;
  const result =
    focus.script && (await connection.request("transform/preview", focus.script, params));
  if (!result) return { refusal: "the server gave no answer; see its log" };
  if (focus.script && connection.settledRun(focus.script) !== snapshot.run) {
    return { refusal: "the script has changed meanwhile" };
  }
  const { script } = snapshot;
  if (result.status === "applied") return { script, text: result.after, title: "Save the Payload" };
  return result.before === ""
    ? { refusal: result.reason ?? "the run gave none" }
    : { script, text: result.before, title: "Save the Payload Before the Failing Step" };
}

/** The server has only the latest text of a script, so of an earlier run there is what is shown. */
function takeShown({ preview, session }: Parts): Payload {
  const { content } = preview;
  const cause = session.heldBecause ?? "the preview is paused, and the script has changed";
  if (!content?.after.text || (session.snapshot && !preview.shows(session.snapshot))) {
    return { refusal: cause };
  }
  if (content.after.text.includes("dense_resource<")) {
    return { refusal: `${cause}, so its dense_resource data is not at hand` };
  }
  return {
    script: content.script,
    text: content.after.text,
    title: "Save the Out-of-Date Payload",
  };
}

export async function savePreview(parts: Parts): Promise<void> {
  const { connection, focus, session } = parts;
  const snapshot = focus.paused ? session.snapshot : await session.current();
  const isLatest = snapshot && focus.script && connection.settledRun(focus.script) === snapshot.run;
  const payload = isLatest ? await askFor(parts, snapshot) : takeShown(parts);
  if ("refusal" in payload) {
    const message = `There is no payload to save: ${payload.refusal}.`;
    void vscode.window.showInformationMessage(asPlainText(message));
    return;
  }
  const script = vscode.Uri.parse(payload.script);
  const name = `${path.posix.parse(script.path).name}.out.mlir`;
  const target = await vscode.window.showSaveDialog({
    defaultUri: script.scheme === "file" ? vscode.Uri.joinPath(script, "..", name) : undefined,
    filters: { MLIR: ["mlir"] },
    title: payload.title,
  });
  if (target) await vscode.workspace.fs.writeFile(target, Buffer.from(payload.text));
}

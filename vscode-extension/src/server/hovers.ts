import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import { linkUntitled, SHOW_UNTITLED } from "../model/untitledLinks";

export const provideHover: Middleware["provideHover"] = async (document, position, token, next) => {
  const hover = await next(document, position, token);
  for (const content of document.isUntitled ? (hover?.contents ?? []) : []) {
    if (!(content instanceof vscode.MarkdownString)) continue;
    content.value = linkUntitled(content.value);
    content.isTrusted = { enabledCommands: [SHOW_UNTITLED] };
  }
  return hover;
};

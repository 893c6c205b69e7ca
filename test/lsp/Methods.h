#pragma once

#include "test/support/LspClient.h"

namespace tlsp::test {

/// The requests about a document, all of which take `paramsForAll`.
inline const std::vector<std::string> kDocumentRequests{
    "textDocument/codeAction",
    "textDocument/codeLens",
    "textDocument/completion",
    "textDocument/definition",
    "textDocument/documentHighlight",
    "textDocument/documentLink",
    "textDocument/documentSymbol",
    "textDocument/foldingRange",
    "textDocument/hover",
    "textDocument/implementation",
    "textDocument/inlayHint",
    "textDocument/prepareCallHierarchy",
    "textDocument/prepareRename",
    "textDocument/references",
    "textDocument/rename",
    "textDocument/selectionRange",
    "textDocument/semanticTokens/full",
    "textDocument/semanticTokens/range",
    "textDocument/signatureHelp",
    "transform/decorations",
    "transform/entryPoints",
    "transform/handles",
    "transform/matchers",
    "transform/payloads",
    "transform/preview",
    "transform/steps",
};

inline Json paramsForAll(const LspClient &client, const std::string &uri, std::size_t offset) {
  Json params = client.at(uri, offset);
  params["range"] = {{"start", params["position"]}, {"end", params["position"]}};
  params["positions"] = Json::array({params["position"]});
  params["context"] = {{"diagnostics", Json::array()}, {"includeDeclaration", true}};
  params["newName"] = "renamed";
  return params;
}

} // namespace tlsp::test

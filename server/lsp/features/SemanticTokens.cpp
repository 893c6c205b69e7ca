#include "core/ide/navigation/SemanticTokens.h"

#include "server/lsp/Features.h"
#include "server/lsp/Session.h"

namespace tlsp::lsp {
namespace {

/// Each token is five numbers, of which the first two count from the token before.
Json encode(const std::vector<SemanticToken> &tokens, const SourceFile &file, ColumnUnit unit) {
  std::vector<std::uint32_t> data;
  LineColumn last;
  for (const SemanticToken &token : tokens) {
    LineColumn start = file.position(token.range.begin, unit);
    data.insert(
        data.end(),
        {start.line - last.line, start.column - (start.line == last.line ? last.column : 0),
         file.position(token.range.end, unit).column - start.column,
         static_cast<std::uint32_t>(token.kind),
         (token.isDefinition ? 1U : 0U) | (token.isConsumed ? 2U : 0U) | (token.isDead ? 4U : 0U)});
    last = start;
  }
  return {{"data", std::move(data)}};
}

void replyWithTokens(Session &session, const Request &request, Document &document, Range part) {
  session.scheduler.whenAnalysed(request, document, [&session, &document, request, part] {
    request.reply(encode(listSemanticTokens(session.workspace.view(document), part),
                         document.source(), session.convert.unit));
  });
}

} // namespace

void addSemanticTokens(Session &session) {
  // The types are in the order of `SemanticToken::Kind`.
  session.capabilities["semanticTokensProvider"] = {
      {"legend",
       {{"tokenTypes", {"variable", "property", "parameter", "function"}},
        {"tokenModifiers", {"declaration", "modification", "deprecated"}}}},
      {"full", true},
      {"range", true}};
  session.onDocumentRequest(
      "textDocument/semanticTokens/full", [&](const Request &request, Document &document) {
        replyWithTokens(session, request, document, {0, document.source().size()});
      });
  session.onDocumentRequest(
      "textDocument/semanticTokens/range", [&](const Request &request, Document &document) {
        replyWithTokens(session, request, document,
                        session.convert.offsets(document.source(), request.params().at("range")));
      });
}

} // namespace tlsp::lsp

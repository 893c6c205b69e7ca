#include "core/ide/hover/InlayHints.h"

#include "server/lsp/Features.h"
#include "server/lsp/Session.h"

namespace tlsp::lsp {
namespace {

constexpr int kTypeHint = 1;

bool isWanted(InlayHint::Kind kind, const EditorSettings &settings) {
  if (kind == InlayHint::Kind::Holds || kind == InlayHint::Kind::Unchanged)
    return settings.hintResults;
  return kind == InlayHint::Kind::Consumed ? settings.hintConsumed : settings.hintInvalidated;
}

Json encodeHints(const Session &session, const Document &document, Range range) {
  Json result = Json::array();
  for (const InlayHint &hint : inlayHints(session.workspace.view(document), range)) {
    if (!isWanted(hint.kind, document.settings()))
      continue;
    Json entry = {{"position", session.convert.position(document.source(), hint.offset)},
                  {"label", hint.label},
                  {"paddingLeft", true}};
    if (hint.kind == InlayHint::Kind::Holds)
      entry["kind"] = kTypeHint;
    if (!hint.tooltip.empty())
      entry["tooltip"] = hint.tooltip;
    result.push_back(std::move(entry));
  }
  return result;
}

} // namespace

void addInlayHints(Session &session) {
  session.capabilities["inlayHintProvider"] = true;
  session.onDocumentRequest(
      "textDocument/inlayHint", [&](const Request &request, Document &document) {
        Range range = session.convert.offsets(document.source(), request.params().at("range"));
        auto reply = [&session, &document, request, range] {
          request.reply(encodeHints(session, document, range));
        };
        // A client that cannot be told to ask again must get the run's hints the first time.
        if (session.clientSupports("workspace/inlayHint/refreshSupport"))
          session.scheduler.whenAnalysed(request, document, reply);
        else
          session.scheduler.whenTraced(request, document, reply);
      });
}

} // namespace tlsp::lsp

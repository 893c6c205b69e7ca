#include "core/ide/preview/RunReport.h"
#include "server/lsp/Features.h"
#include "server/lsp/features/Preview.h"

namespace tlsp::lsp {
namespace {

Json encodeLenses(const Session &session, const Document &document) {
  Json result = Json::array();
  for (const RunLens &lens :
       runLenses(session.workspace.view(document), document.project()->inputs.settings.entryName()))
    result.push_back({{"range", session.convert.range(document.source(), lens.range)},
                      {"command", previewCommand(session, document, lens.range.begin, lens.title)
                                      .value_or(Json{{"title", lens.title}, {"command", ""}})}});
  return result;
}

} // namespace

void addCodeLens(Session &session) {
  session.capabilities["codeLensProvider"] = {{"resolveProvider", false}};
  session.onDocumentRequest("textDocument/codeLens", [&](const Request &request,
                                                         Document &document) {
    auto reply = [&session, &document, request] { request.reply(encodeLenses(session, document)); };
    if (!document.settings().codeLens)
      request.reply(Json::array());
    else if (session.clientSupports("workspace/codeLens/refreshSupport"))
      session.scheduler.whenAnalysed(request, document, reply);
    else
      session.scheduler.whenTraced(request, document, reply);
  });
}

} // namespace tlsp::lsp

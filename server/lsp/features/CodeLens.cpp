#include "core/ide/preview/RunReport.h"
#include "server/lsp/Features.h"
#include "server/lsp/features/Execution.h"
#include "server/lsp/features/Preview.h"

namespace tlsp::lsp {
namespace {

Json encodeLenses(const Session &session, const Document &document) {
  Json result = Json::array();
  bool isFirst = true;
  for (const RunLens &lens : runLenses(session.workspace.view(document),
                                       document.project()->inputs.settings.entryName())) {
    auto add = [&](const Json &command) {
      result.push_back(
          {{"range", session.convert.range(document.source(), lens.range)}, {"command", command}});
    };
    add(previewCommand(session, document, lens.range.begin, lens.title)
            .value_or(Json{{"title", lens.title}, {"command", ""}}));
    // They are about the whole file.
    const std::vector<SectionAnalysis> &sections = document.latest().analysis().sections;
    if (std::exchange(isFirst, false) && std::ranges::any_of(sections, &SectionAnalysis::runnable))
      std::ranges::for_each(executionCommands(session, document), add);
  }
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

#include "core/ide/HandlesInScope.h"
#include "core/ide/hover/HoverParts.h"
#include "server/lsp/Features.h"
#include "server/lsp/Session.h"

namespace tlsp::lsp {

void addImplementation(Session &session) {
  session.capabilities["implementationProvider"] = true;
  session.onDocumentRequest(
      "textDocument/implementation", [&](const Request &request, Document &document) {
        Offset offset = session.cursor(request.params(), document);
        auto reply = [&session, &document, request, offset] {
          FileView view = session.workspace.view(document);
          Json locations = Json::array();
          for (Span source : payloadSourcesAt(view, offset))
            locations.push_back(session.convert.location(view.traced.file(source.file),
                                                         source.range, document.uri));
          request.reply(locations);
        };
        FileView view = session.workspace.view(document);
        if (!view.names.mentionAt(offset) || (view.traced.hasSteps() && traceHoldsAt(view, offset)))
          reply();
        else
          session.scheduler.whenTraced(request, document, reply);
      });
}

} // namespace tlsp::lsp

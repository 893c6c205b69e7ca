#include "core/ide/Hover.h"

#include "core/ide/HoverParts.h"
#include "server/lsp/Features.h"
#include "server/lsp/Session.h"

namespace tlsp::lsp {
namespace {

using Kind = HoverSubject::Kind;

Json encodeHover(const Session &session, const Document &document, Range range,
                 const Markup &markup) {
  if (markup.empty())
    return nullptr;
  Json contents;
  if (session.clientLists("textDocument/hover/contentFormat", "markdown"))
    contents = {{"kind", "markdown"},
                {"value", markup.asMarkdown([&](const SourceFile &file, unsigned line) {
                   return session.convert.uri(file, document.uri) + "#L" + std::to_string(line);
                 })}};
  else
    contents = {{"kind", "plaintext"}, {"value", markup.asPlainText()}};
  return {{"contents", std::move(contents)},
          {"range", session.convert.range(document.source(), range)}};
}

/// Whether the answer would be missing or wrong without the run that is to come.
bool needsRun(const Viewpoint &view, const HoverSubject &subject) {
  return subject.kind == Kind::Handle &&
         (!view.traced.hasSteps() || !traceHoldsAt(view, subject.range.begin));
}

void hover(Session &session, const Request &request, Document &document) {
  std::optional<HoverSubject> subject =
      hoverSubjectAt(document.names(), session.cursor(request.params(), document));
  if (!subject)
    return request.reply(nullptr);
  auto reply = [&session, &document, request, subject = *subject] {
    Markup markup = describe(session.workspace.viewpoint(document), subject, builtinCatalog());
    request.reply(encodeHover(session, document, subject.range, markup));
  };
  if (needsRun(session.workspace.viewpoint(document), *subject))
    session.scheduler.whenTraced(request, document, reply);
  else
    reply();
}

} // namespace

void addHover(Session &session) {
  session.capabilities["hoverProvider"] = true;
  session.onDocumentRequest("textDocument/hover", [&](const Request &request, Document &document) {
    hover(session, request, document);
  });
}

} // namespace tlsp::lsp

#include "core/ide/completion/Completion.h"

#include "core/catalog/Snippet.h"
#include "server/lsp/Features.h"
#include "server/lsp/Session.h"

#include "llvm/Support/FormatVariadic.h"

namespace tlsp::lsp {
namespace {

/// LSP's `CompletionItemKind`, in the order of `Completion::Kind`.
constexpr auto kItemKinds = std::to_array({3, 9, 6, 18, 2, 7, 10, 14, 8, 12});
constexpr int kSnippetFormat = 2;
constexpr int kTriggeredByCharacter = 2;

/// For a client without snippets, which also leaves the indentation to us.
std::string plainText(const std::string &snippet, const SourceFile &file, Offset at) {
  std::string text;
  for (char c : fillSnippet(snippet)) {
    if (c == '\n')
      text.append(file.lineEnding()).append(file.indentationAt(at));
    else
      text.append(c == '\t' ? std::string_view("  ") : std::string_view(&c, 1));
  }
  return text;
}

Json encode(const Session &session, const SourceFile &file, const CompletionDraft &draft) {
  bool snippets = session.clientSupports("textDocument/completion/completionItem/snippetSupport");
  bool markdown =
      session.clientLists("textDocument/completion/completionItem/documentationFormat", "markdown");
  Json range = session.convert.range(file, draft.replaced);
  Json items = Json::array();
  for (const Completion &item : draft.items) {
    std::string text = item.snippet.empty() ? item.label
                       : snippets           ? item.snippet
                                            : plainText(item.snippet, file, draft.replaced.begin);
    Json json = {{"label", item.label},
                 {"kind", kItemKinds.at(static_cast<std::size_t>(item.kind))},
                 {"filterText", item.label},
                 {"sortText", llvm::formatv("{0,0+5}", items.size()).str()},
                 {"textEdit", {{"range", range}, {"newText", std::move(text)}}}};
    if (snippets && !item.snippet.empty())
      json["insertTextFormat"] = kSnippetFormat;
    if (!item.detail.empty())
      json["detail"] = item.detail;
    if (!item.documentation.empty())
      json["documentation"] =
          markdown ? Json{{"kind", "markdown"}, {"value", item.documentation.asMarkdown()}}
                   : Json(item.documentation.asPlainText());
    items.push_back(std::move(json));
  }
  return {{"isIncomplete", draft.incomplete}, {"items", std::move(items)}};
}

void complete(Session &session, const Request &request, const Document &document,
              const Catalog &catalog) {
  CompletionDraft draft =
      completeAt(session.workspace.view(document), session.files.withLibraries(*document.project()),
                 catalog, session.cursor(request.params(), document),
                 lookUp(request.params(), "context/triggerKind") == kTriggeredByCharacter);
  if (!draft.question)
    return request.reply(encode(session, document.source(), draft));
  ProbeQuery question = *std::exchange(draft.question, std::nullopt);
  session.ask(
      request, projectOfSettings(), std::move(question),
      [&session, request, file = document.source(), draft](JobResult<ProbeAnswer> result) mutable {
        const auto *answer = std::get_if<ProbeAnswer>(&result);
        draft.finish(draft.items, answer ? *answer : ProbeAnswer());
        request.reply(encode(session, file, draft));
      });
}

} // namespace

void addCompletion(Session &session) {
  session.capabilities["completionProvider"] = {
      {"triggerCharacters", {".", "%", "@", "!", "#", "^", "\"", "(", "<"}}};
  session.onDocumentRequest("textDocument/completion", [&](const Request &request,
                                                           Document &document) {
    // Which handles are alive is known once this very text is analysed.
    auto start = [&session, &document, request, asked = document.outline()] {
      session.catalogs.with(request, *document.project(),
                            [=, &session, &document](const Catalog &catalog) {
                              if (document.outline() == asked)
                                complete(session, request, document, catalog);
                              else
                                request.reply({{"isIncomplete", true}, {"items", Json::array()}});
                            });
    };
    if (needsHandles(document.names(), session.cursor(request.params(), document)))
      session.scheduler.whenAnalysed(request, document, start);
    else
      start();
  });
}

} // namespace tlsp::lsp

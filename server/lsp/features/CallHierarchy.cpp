#include "core/ide/navigation/Calls.h"
#include "server/lsp/Features.h"
#include "server/lsp/Searching.h"

namespace tlsp::lsp {
namespace {

Json itemOf(const Session &session, const IndexedFile &file, StatementId statement,
            const std::string &uri) {
  OutlineSymbol symbol = describeStatement(file.names, statement);
  return {{"name", symbol.name},
          {"detail", symbol.detail},
          {"kind", symbolKind(symbol.kind)},
          {"uri", session.convert.uri(file.source(), uri)},
          {"range", session.convert.range(file.source(), symbol.range)},
          {"selectionRange", session.convert.range(file.source(), symbol.nameRange)}};
}

Json rangesOf(const Session &session, const SourceFile &file, const std::vector<Range> &ranges) {
  Json list = Json::array();
  for (Range range : ranges)
    list.push_back(session.convert.range(file, range));
  return list;
}

/// The item for what a mention in the project's main file refers to; null if that is not found.
Async<Json> itemOfTarget(Search &search, std::shared_ptr<const Project> project, Mention mention,
                         std::string uri) {
  Session &session = search.session;
  std::optional<Occurrence> target = findDefinition(session.files.withLibraries(*project), mention);
  if (!target || target->role != Occurrence::Role::Definition) {
    References all = co_await search.referencesTo(project, session.workspace.find(uri), mention);
    target = findDefinition(all.linked, mention);
  }
  co_return target ? itemOf(session, *target->file, target->statement(), uri) : Json();
}

/// An item that the client sends back. Its file need not be open.
struct Subject {
  Subject(Session &session, const Json &item)
      : uri(item.at("uri").get<std::string>()), project(projectOfUri(session, uri)) {
    if (!project)
      throw RpcError(ErrorCode::RequestFailed, "cannot read " + uri);
    file = session.files.of(project->outline);
    offset = session.convert.offsets(file->source(), item.at("selectionRange")).begin;
  }

  std::string uri;
  std::shared_ptr<const Project> project;
  IndexedFilePtr file;
  Offset offset = 0;
};

Async<std::string> prepareCallHierarchy(Search &search) {
  const Document &document = search.document();
  IndexedFilePtr home = search.session.files.of(document.outline());
  std::optional<Mention> mention =
      subjectAt(*home, search.session.cursor(search.params(), document));
  if (!mention || mention->kind != NameKind::Symbol)
    co_return "null";
  Json item = co_await itemOfTarget(search, document.project(), *mention, document.uri);
  co_return serialise(item.is_null() ? item : Json::array({item}));
}

Async<std::string> incomingCalls(Search &search) {
  Session &session = search.session;
  Subject subject(session, search.params().at("item"));
  std::optional<Mention> mention = subject.file->names.mentionAt(subject.offset);
  if (!mention || mention->kind != NameKind::Symbol)
    co_return "[]";
  References references =
      co_await search.referencesTo(subject.project, session.workspace.find(subject.uri), *mention);
  std::vector<Caller> callers = findCallers(references.occurrences);
  co_return co_await search.encodeEach(callers.size(), [&](std::size_t index) {
    const Caller &caller = callers[index];
    return serialise({{"from", itemOf(session, *caller.file, caller.statement, subject.uri)},
                      {"fromRanges", rangesOf(session, caller.file->source(), caller.sites)}});
  });
}

Async<std::string> outgoingCalls(Search &search) {
  Session &session = search.session;
  Subject subject(session, search.params().at("item"));
  std::optional<TokenId> token = subject.file->outline().tokenAt(subject.offset);
  if (!token)
    co_return "[]";
  Json calls = Json::array();
  for (const Callee &callee : findCallees(*subject.file, subject.file->names.statementOf(*token)))
    if (Json item = co_await itemOfTarget(search, subject.project, callee.mention, subject.uri);
        !item.is_null())
      calls.push_back({{"to", std::move(item)},
                       {"fromRanges", rangesOf(session, subject.file->source(), callee.sites)}});
  co_return serialise(calls);
}

} // namespace

void addCallHierarchy(Session &session) {
  session.capabilities["callHierarchyProvider"] = true;
  Search::serve(session, "textDocument/prepareCallHierarchy", "Finding the definition",
                prepareCallHierarchy);
  Search::serve(session, "callHierarchy/incomingCalls", "Finding callers", incomingCalls);
  Search::serve(session, "callHierarchy/outgoingCalls", "Finding callees", outgoingCalls);
}

} // namespace tlsp::lsp

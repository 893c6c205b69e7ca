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
Json itemOfTarget(Session &session, const Project &project, const Mention &mention,
                  const std::string &uri) {
  std::optional<Occurrence> target = findDefinition(session.files.withLibraries(project), mention);
  if (!target || target->role != Occurrence::Role::Definition)
    target = findDefinition(
        referencesTo(session, project, session.workspace.find(uri), mention).linked, mention);
  return target ? itemOf(session, *target->file, target->statement(), uri) : Json();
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

Json incomingCalls(Session &session, const Subject &subject) {
  Json calls = Json::array();
  std::optional<Mention> mention = subject.file->names.mentionAt(subject.offset);
  if (!mention || mention->kind != NameKind::Symbol)
    return calls;
  References references =
      referencesTo(session, *subject.project, session.workspace.find(subject.uri), *mention);
  for (const Caller &caller : findCallers(references.occurrences))
    calls.push_back({{"from", itemOf(session, *caller.file, caller.statement, subject.uri)},
                     {"fromRanges", rangesOf(session, caller.file->source(), caller.sites)}});
  return calls;
}

Json outgoingCalls(Session &session, const Subject &subject) {
  Json calls = Json::array();
  std::optional<TokenId> token = subject.file->outline().tokenAt(subject.offset);
  if (!token)
    return calls;
  for (const Callee &callee : findCallees(*subject.file, subject.file->names.statementOf(*token)))
    if (Json item = itemOfTarget(session, *subject.project, callee.mention, subject.uri);
        !item.is_null())
      calls.push_back({{"to", std::move(item)},
                       {"fromRanges", rangesOf(session, subject.file->source(), callee.sites)}});
  return calls;
}

} // namespace

void addCallHierarchy(Session &session) {
  session.capabilities["callHierarchyProvider"] = true;
  session.answer(
      "textDocument/prepareCallHierarchy", [&](const Json &params, Document &document) -> Json {
        IndexedFilePtr home = session.files.of(document.outline());
        std::optional<Mention> mention = subjectAt(*home, session.cursor(params, document));
        if (!mention || mention->kind != NameKind::Symbol)
          return nullptr;
        Json item = itemOfTarget(session, *document.project(), *mention, document.uri);
        return item.is_null() ? item : Json::array({item});
      });
  session.rpc.onRequest("callHierarchy/incomingCalls", [&](const Request &request) {
    request.reply(incomingCalls(session, {session, request.params().at("item")}));
  });
  session.rpc.onRequest("callHierarchy/outgoingCalls", [&](const Request &request) {
    request.reply(outgoingCalls(session, {session, request.params().at("item")}));
  });
}

} // namespace tlsp::lsp

#include "server/lsp/Searching.h"

#include "core/project/Files.h"

#include <algorithm>

namespace tlsp::lsp {

SearchScope searchScope(const Session &session, const Document *document) {
  SearchScope scope{.overlay = session.workspace.overlay()};
  for (const auto &[uri, open] : session.workspace.documents()) {
    if (open.isMlir() && !open.path().empty())
      scope.openFiles.push_back(open.source());
    if (!document)
      document = &open;
  }
  for (const WorkspaceFolder &folder : session.workspace.folders)
    if (!folder.path.empty())
      scope.folders.push_back(folder.path);
  if (document)
    scope.overrides = document->settings().overrides;
  return scope;
}

void Search::serve(Session &session, const std::string &method, std::string title,
                   Handler handler) {
  session.rpc.onRequest(method, [&session, title = std::move(title),
                                 handler = std::move(handler)](const Request &request) {
    auto search = std::make_shared<Search>(session, request, title);
    request.keep(search);
    search->work.emplace(handler(*search));
    search->replyIfDone();
  });
}

Search::Search(Session &session, Request request, std::string title)
    : session(session), request(std::move(request)), title(std::move(title)) {}

// NOLINTNEXTLINE(bugprone-exception-escape): only running out of memory throws here.
Search::~Search() {
  if (progressShown)
    progressShown->end();
}

Document &Search::document() const {
  return session.workspace.get(params().at("textDocument").at("uri").get<std::string>());
}

std::map<std::string, std::int64_t> Search::versions() const {
  std::map<std::string, std::int64_t> all;
  for (const auto &[uri, document] : session.workspace.documents())
    all[uri] = document.version;
  return all;
}

bool Search::isTurnOver() const {
  constexpr std::chrono::milliseconds kTurn{10};
  return std::chrono::steady_clock::now() - turnBegan >= kTurn;
}

void Search::resumeLater(std::coroutine_handle<> search, Progress progress) {
  show(progress);
  nextTurn = session.loop.after({}, [this, search] {
    // One that was opened since is as it was on disk.
    if (!std::ranges::includes(versions(), versionsAtStart))
      return request.fail(ErrorCode::ContentModified, "a document has changed during the search");
    turnBegan = std::chrono::steady_clock::now();
    search.resume();
    replyIfDone();
  });
}

void Search::show(Progress progress) {
  constexpr unsigned kTurnsPerReport = 10;
  static std::uint64_t tokensMade = 0;
  if (turns++ % kTurnsPerReport != 0)
    return;
  if (const Json &token = lookUp(params(), "workDoneToken"); !progressShown && !token.is_null())
    progressShown.emplace(session.rpc, token, WorkDone::Token::FromClient, title,
                          /*isCancellable=*/false);
  else if (!progressShown && turns > 1 && session.clientSupports("window/workDoneProgress"))
    progressShown.emplace(session.rpc, "transform-lsp/search/" + std::to_string(++tokensMade),
                          WorkDone::Token::Ours, title, /*isCancellable=*/false);
  if (progressShown)
    progressShown->report(std::string(progress.task) + ": " + std::to_string(progress.done) +
                          (progress.total ? " of " + std::to_string(progress.total) : ""));
}

void Search::replyIfDone() {
  if (!work || !work->await_ready())
    return;
  // A client's token is void once it has the answer.
  if (progressShown)
    progressShown->end();
  request.guard([&] { request.replySerialised(work->await_resume()); });
}

Async<References> Search::referencesTo(std::shared_ptr<const Project> project,
                                       const Document *document, Mention mention, bool wholeGroup) {
  co_return co_await findReferences(session.files, *project, mention,
                                    searchScope(session, document), *this, wholeGroup);
}

Async<std::string> Search::encodeEach(std::size_t count,
                                      std::function<std::string(std::size_t)> encode,
                                      std::string_view brackets) {
  std::string text(1, brackets.front());
  for (std::size_t index = 0; index < count; ++index) {
    text.append(index > 0 ? "," : "").append(encode(index));
    co_await pause("Listing", index, count);
  }
  co_return text + brackets.back();
}

std::shared_ptr<const Project> projectOfUri(Session &session, const std::string &uri) {
  if (const Document *document = session.workspace.find(uri))
    return document->project();
  ReadResult read = readSourceFile(pathOfUri(uri));
  const auto *file = std::get_if<DecodedFile>(&read);
  if (!file)
    return nullptr;
  SearchScope scope = searchScope(session, nullptr);
  return std::make_shared<Project>(
      openProject(session.files.of(file->source)->held, scope.overrides, scope.overlay));
}

int symbolKind(OutlineSymbol::Kind kind) {
  enum : std::uint8_t { Module = 2, Method = 6, Function = 12, Variable = 13, Constant = 14 };
  switch (kind) {
  case OutlineSymbol::Kind::Module:
    return Module;
  case OutlineSymbol::Kind::Sequence:
    return Method;
  case OutlineSymbol::Kind::Function:
    return Function;
  case OutlineSymbol::Kind::Global:
    return Variable;
  case OutlineSymbol::Kind::Alias:
    break;
  }
  return Constant;
}

} // namespace tlsp::lsp

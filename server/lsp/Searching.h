#pragma once

#include "core/ide/navigation/References.h"
#include "core/ide/navigation/Structure.h"
#include "server/lsp/Session.h"
#include "server/lsp/WorkDone.h"

/// What the features that look into other files share.
namespace tlsp::lsp {

/// The open documents and the workspace folders. `document` gives the settings; it may be null.
SearchScope searchScope(const Session &session, const Document *document);

/// A request that may go through the whole workspace. It takes turns with other requests, shows
/// its progress, and fails with `ContentModified` if a document changes meanwhile.
class Search final : public Pace {
public:
  /// Gives the result, serialised.
  using Handler = std::function<Async<std::string>(Search &)>;
  static void serve(Session &session, const std::string &method, std::string title,
                    Handler handler);

  Search(Session &session, Request request, std::string title);
  ~Search();
  Search(const Search &) = delete;
  Search &operator=(const Search &) = delete;

  const Json &params() const { return request.params(); }
  /// That of `params.textDocument`.
  Document &document() const;
  /// Of a name in the project's main file. `document` gives the settings; it may be null.
  Async<References> referencesTo(std::shared_ptr<const Project> project, const Document *document,
                                 Mention mention, bool wholeGroup = false);
  /// The members of a JSON array or object, between `brackets`. `encode` serialises one.
  Async<std::string> encodeEach(std::size_t count, std::function<std::string(std::size_t)> encode,
                                std::string_view brackets = "[]");

  Session &session;

private:
  bool isTurnOver() const override;
  void resumeLater(std::coroutine_handle<> search, Progress progress) override;
  void show(Progress progress);
  void replyIfDone();
  std::map<std::string, std::int64_t> versions() const;

  Request request;
  std::string title;
  const std::map<std::string, std::int64_t> versionsAtStart = versions();
  std::chrono::steady_clock::time_point turnBegan = std::chrono::steady_clock::now();
  unsigned turns = 0;
  std::optional<WorkDone> progressShown;
  Task nextTurn;
  std::optional<Async<std::string>> work;
};

/// The project of an open document or of a file on disk; null if there is neither.
std::shared_ptr<const Project> projectOfUri(Session &session, const std::string &uri);

/// LSP's `SymbolKind`.
int symbolKind(OutlineSymbol::Kind kind);

} // namespace tlsp::lsp

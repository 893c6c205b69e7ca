#include "core/ide/navigation/Rename.h"

#include "server/lsp/Features.h"
#include "server/lsp/Searching.h"

namespace tlsp::lsp {
namespace {

Async<std::string> prepareRename(Search &search) {
  Session &session = search.session;
  const Json &params = search.params();
  const Document &document = search.document();
  IndexedFilePtr home = session.files.of(document.outline());
  std::optional<Mention> mention = home->names.mentionAt(session.cursor(params, document));
  if (!mention)
    co_return "null";
  References references = co_await search.referencesTo(document.project(), &document, *mention);
  if (std::string reason = whyNotRenamable(references, *mention); !reason.empty())
    throw RpcError(ErrorCode::RequestFailed, reason);
  // With its sigil and its `#1`: clients refuse a range that does not hold the cursor.
  Range range = home->outline().tokens[mention->token].range;
  if (std::optional<TokenId> touched = home->outline().tokenAt(session.cursor(params, document));
      touched && *touched > mention->token && home->names.mention(*touched))
    range.end = home->outline().tokens[*touched].range.end;
  co_return serialise({{"range", session.convert.range(document.source(), range)},
                       {"placeholder", home->names.bareName(mention->token)}});
}

Async<std::string> renameAtCursor(Search &search) {
  Session &session = search.session;
  const Json &params = search.params();
  const Document &document = search.document();
  IndexedFilePtr home = session.files.of(document.outline());
  std::optional<Mention> mention = home->names.mentionAt(session.cursor(params, document));
  if (!mention)
    throw RpcError(ErrorCode::RequestFailed, "there is no value, block, alias or symbol here");
  References references =
      co_await search.referencesTo(document.project(), &document, *mention, /*wholeGroup=*/true);
  Renaming renaming = renameAll(references, *mention, params.at("newName").get<std::string>());
  if (!renaming.refusal.empty())
    throw RpcError(ErrorCode::RequestFailed, renaming.refusal);

  bool versioned = session.clientSupports("workspace/workspaceEdit/documentChanges");
  auto encode = [&](std::size_t index) {
    const FileEdits &target = renaming.files[index];
    std::string uri = session.convert.uri(target.file, document.uri);
    Json edits = session.convert.edits(target.file, target.edits);
    if (!versioned)
      return serialise(uri) + ":" + serialise(edits);
    const Document *open = session.workspace.find(uri);
    return serialise(
        {{"textDocument", {{"uri", uri}, {"version", open ? Json(open->version) : Json()}}},
         {"edits", std::move(edits)}});
  };
  std::string changes =
      co_await search.encodeEach(renaming.files.size(), encode, versioned ? "[]" : "{}");
  co_return (versioned ? R"({"documentChanges":)" : R"({"changes":)") + changes + "}";
}

} // namespace

void addRename(Session &session) {
  session.capabilities["renameProvider"] =
      session.clientSupports("textDocument/rename/prepareSupport") ? Json{{"prepareProvider", true}}
                                                                   : Json(true);
  Search::serve(session, "textDocument/prepareRename", "Finding references", prepareRename);
  Search::serve(session, "textDocument/rename", "Renaming", renameAtCursor);
}

} // namespace tlsp::lsp

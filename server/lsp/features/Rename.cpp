#include "core/ide/navigation/Rename.h"

#include "server/lsp/Features.h"
#include "server/lsp/Searching.h"

namespace tlsp::lsp {
namespace {

Json prepareRename(Session &session, const Json &params, const Document &document) {
  IndexedFilePtr home = session.files.of(document.outline());
  std::optional<Mention> mention = home->names.mentionAt(session.cursor(params, document));
  if (!mention)
    return nullptr;
  References references = referencesTo(session, *document.project(), &document, *mention);
  if (std::string reason = whyNotRenamable(references, *mention); !reason.empty())
    throw RpcError(ErrorCode::RequestFailed, reason);
  // With its sigil and its `#1`: clients refuse a range that does not hold the cursor.
  Range range = home->outline().tokens[mention->token].range;
  if (std::optional<TokenId> touched = home->outline().tokenAt(session.cursor(params, document));
      touched && *touched > mention->token && home->names.mention(*touched))
    range.end = home->outline().tokens[*touched].range.end;
  return {{"range", session.convert.range(document.source(), range)},
          {"placeholder", home->names.bareName(mention->token)}};
}

Json rename(Session &session, const Json &params, const Document &document) {
  IndexedFilePtr home = session.files.of(document.outline());
  std::optional<Mention> mention = home->names.mentionAt(session.cursor(params, document));
  if (!mention)
    throw RpcError(ErrorCode::RequestFailed, "there is no value, block, alias or symbol here");
  Renaming renaming = renameAll(
      referencesTo(session, *document.project(), &document, *mention, /*wholeGroup=*/true),
      *mention, params.at("newName").get<std::string>());
  if (!renaming.refusal.empty())
    throw RpcError(ErrorCode::RequestFailed, renaming.refusal);

  bool versioned = session.clientSupports("workspace/workspaceEdit/documentChanges");
  Json changes = versioned ? Json::array() : Json::object();
  for (const FileEdits &target : renaming.files) {
    std::string uri = session.convert.uri(target.file, document.uri);
    Json edits = session.convert.edits(target.file, target.edits);
    const Document *open = session.workspace.find(uri);
    if (versioned)
      changes.push_back(
          {{"textDocument", {{"uri", uri}, {"version", open ? Json(open->version) : Json()}}},
           {"edits", std::move(edits)}});
    else
      changes[uri] = std::move(edits);
  }
  return {{versioned ? "documentChanges" : "changes", std::move(changes)}};
}

} // namespace

void addRename(Session &session) {
  session.capabilities["renameProvider"] =
      session.clientSupports("textDocument/rename/prepareSupport") ? Json{{"prepareProvider", true}}
                                                                   : Json(true);
  session.answer("textDocument/prepareRename", [&](const Json &params, Document &document) {
    return prepareRename(session, params, document);
  });
  session.answer("textDocument/rename", [&](const Json &params, Document &document) {
    return rename(session, params, document);
  });
}

} // namespace tlsp::lsp

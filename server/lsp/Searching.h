#pragma once

#include "core/ide/navigation/Navigation.h"
#include "core/ide/navigation/Structure.h"
#include "server/lsp/Session.h"

/// What the features that look into other files share.
namespace tlsp::lsp {

/// The open documents and the workspace folders. `document` gives the settings; it may be null.
SearchScope searchScope(const Session &session, const Document *document);

/// The project's main file with all files in which the name may occur.
LinkedFiles filesWithName(Session &session, const Project &project, const Document *document,
                          const Mention &mention);

/// The project of an open document or of a file on disk; null if there is neither.
std::shared_ptr<const Project> projectOfUri(Session &session, const std::string &uri);

/// LSP's `SymbolKind`.
int symbolKind(OutlineSymbol::Kind kind);

} // namespace tlsp::lsp

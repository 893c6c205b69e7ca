#pragma once

#include "core/ide/navigation/References.h"
#include "core/ide/navigation/Structure.h"
#include "server/lsp/Session.h"

/// What the features that look into other files share.
namespace tlsp::lsp {

/// The open documents and the workspace folders. `document` gives the settings; it may be null.
SearchScope searchScope(const Session &session, const Document *document);

/// Of a name in the project's main file, in that scope.
References referencesTo(Session &session, const Project &project, const Document *document,
                        const Mention &mention, bool wholeGroup = false);

/// The project of an open document or of a file on disk; null if there is neither.
std::shared_ptr<const Project> projectOfUri(Session &session, const std::string &uri);

/// LSP's `SymbolKind`.
int symbolKind(OutlineSymbol::Kind kind);

} // namespace tlsp::lsp

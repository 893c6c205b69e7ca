#pragma once

#include <array>

namespace tlsp::lsp {

class Session;

/// Each is defined by the file of its name in features/.
void addTextSync(Session &session);
void addConfiguration(Session &session);
void addNavigation(Session &session);
void addRename(Session &session);
void addBytecode(Session &session);
void addSymbols(Session &session);
void addCallHierarchy(Session &session);
void addRanges(Session &session);
void addSemanticTokens(Session &session);
void addSignatureHelp(Session &session);
void addCompletion(Session &session);
void addWatchedFiles(Session &session);
void addStatus(Session &session);
void addHover(Session &session);
void addPreview(Session &session);
void addRunRequests(Session &session);
void addInlayHints(Session &session);
void addCodeActions(Session &session);
void addCodeLens(Session &session);
void addImplementation(Session &session);
void addExecution(Session &session);
void addMatcherTables(Session &session);

// clang-format off
inline constexpr std::array kFeatures = {
    addTextSync,
    addConfiguration,
    addNavigation,
    addRename,
    addBytecode,
    addSymbols,
    addCallHierarchy,
    addRanges,
    addSemanticTokens,
    addSignatureHelp,
    addCompletion,
    addWatchedFiles,
    addStatus,
    addHover,
    addPreview,
    addRunRequests,
    addInlayHints,
    addCodeActions,
    addCodeLens,
    addImplementation,
    addExecution,
    addMatcherTables,
};
// clang-format on

} // namespace tlsp::lsp

#pragma once

#include "server/lsp/Session.h"

namespace tlsp::lsp {

/// A `Command` that shows the payload after the step at `offset`: the client's own if it has one,
/// else ours if the client can show a document, else none.
std::optional<Json> previewCommand(const Session &session, const Document &document, Offset offset,
                                   const std::string &title);

} // namespace tlsp::lsp

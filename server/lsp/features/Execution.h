#pragma once

#include "server/lsp/Session.h"

namespace tlsp::lsp {

/// The `Command`s for the lenses of an entry point: Verify, Benchmark, Tune, and the last result.
std::vector<Json> executionCommands(const Session &session, const Document &document);

} // namespace tlsp::lsp

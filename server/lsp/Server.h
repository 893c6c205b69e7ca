#pragma once

#include "core/project/Toolchain.h"

namespace tlsp::lsp {

/// Serves LSP on standard input and output until the client leaves. Returns the exit status.
int serve(Toolchain toolchain);

} // namespace tlsp::lsp

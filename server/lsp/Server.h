#pragma once

#include "core/project/Overrides.h"
#include "core/project/Toolchain.h"

namespace tlsp::lsp {

/// Serves LSP on standard input and output until the client leaves. Returns the exit status.
/// `launch` may name a driver, for as long as the editor's settings name none.
int serve(Toolchain toolchain, const Overrides &launch);

} // namespace tlsp::lsp

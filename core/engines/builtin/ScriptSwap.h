#pragma once

#include "core/engines/Engine.h"
#include "core/engines/builtin/Run.h"
#include "core/engines/builtin/UnreachedText.h"

namespace tlsp {

/// Swaps what a paused run has not reached for the same parts of `edited`, a load of the scripts
/// after these moves. The ops that are taken out stay alive in `edited`.
///
/// Gives no value, and leaves the program unfit for use, if the result would not be the program
/// that `edited` is.
std::optional<ScriptEdit> swapUnreached(Program &program, const Pause &pause,
                                        llvm::ArrayRef<UnreachedText> unreached, Program &edited,
                                        std::vector<TextMove> moves);

} // namespace tlsp

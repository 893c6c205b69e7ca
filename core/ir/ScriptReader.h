#pragma once

#include "core/ir/FileReader.h"

namespace tlsp {

/// Reads one outermost statement of a script and puts its op before `position`.
///
/// What does not parse whole is read statement by statement, each with stand-ins for the values
/// that it uses. So a broken statement costs only itself, and the time stays linear.
void readScript(FileReader &reader, const Statement &statement, mlir::Operation *position);

} // namespace tlsp

#pragma once

#include "core/lifetime/Handles.h"

namespace tlsp::lifetime {

/// What each result holds after a step that runs no other steps.
/// `lenient` says that the script goes on if the step fails, which leaves its results empty.
std::vector<Contents> resultsOf(mlir::Operation *op, Handles &handles, bool lenient);

/// Ops that are related to nothing else.
Contents unrelatedContents(Handles &handles);

/// One abstract op for each of those in `from`.
Contents mapOps(const Contents &from, llvm::function_ref<AbstractOp *(AbstractOp *)> map);

/// The strings of an array attribute.
std::vector<std::string> stringsOf(mlir::ArrayAttr array);

} // namespace tlsp::lifetime

#pragma once

#include "core/ir/Program.h"

namespace tlsp {

/// An op of an earlier MLIR.
struct RenamedOp {
  std::string_view oldName;
  std::string_view newName;
  /// What else has changed. Empty if the new name is all that it takes.
  std::string_view advice = {};
};

std::optional<RenamedOp> findRenamedOp(std::string_view name);

/// The problem's op name with its dialect, which a script may leave out.
std::string fullOpName(mlir::MLIRContext &context, const LoadProblem &problem);

/// The registered op that `name` is most likely a misspelling of.
std::optional<std::string> nearestOpName(mlir::MLIRContext &context, llvm::StringRef name);

/// Changes every string in the file that names the op: a handle's type is repeated at each use.
Fix renameOpEverywhere(const SourceFile &file, std::string_view oldName, std::string_view newName);

} // namespace tlsp

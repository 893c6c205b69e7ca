#pragma once

#include "core/lifetime/Lifetimes.h"

namespace tlsp {

/// "on line 11", with the call that leads there if there is one.
std::string describeWhere(const SourceIndex &source, mlir::Operation *consumer,
                          llvm::ArrayRef<mlir::Operation *> calls, Span from);

/// Completes "%h is dead: ".
std::string describeDeath(const SourceIndex &source, mlir::Value handle, const StaticDeath &death);

std::string describeLink(const SourceIndex &source, const HandleLink &link);

} // namespace tlsp

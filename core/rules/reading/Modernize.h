#pragma once

#include "core/ir/Program.h"

namespace tlsp {

/// How a statement for an earlier MLIR is written today.
struct Modernization {
  Span span;
  std::string message;
  std::optional<Fix> fix = {};
};

/// Nothing if the problem is no old spelling that we know.
std::optional<Modernization> modernize(const Program &program, const LoadProblem &problem);

} // namespace tlsp

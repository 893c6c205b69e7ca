#pragma once

#include "core/rules/causes/Attempt.h"

namespace tlsp {

/// A way in which one of upstream's ops succeeds without doing its job.
struct Shortfall {
  enum class Extent : std::uint8_t {
    /// It has nothing to do on this op. That is no mistake if it has on another.
    Nothing,
    /// It passes by something that it was meant for.
    Part,
  };

  /// Without `transform.`.
  std::string_view op;
  Explain explain = nullptr;
  Extent extent = Extent::Nothing;
  /// Whether `explain` looks at the first result after the step, not at the operand before.
  bool isAfterwards = false;
};

/// Null for an op that has none.
const Shortfall *shortfallOf(mlir::Operation *op);

// HoistingShortfalls.cpp.
std::string whyTransfersStay(const Attempt &attempt);
std::string whyAllocsStay(const Attempt &attempt);
std::string whySubsetsStay(const Attempt &attempt);

} // namespace tlsp

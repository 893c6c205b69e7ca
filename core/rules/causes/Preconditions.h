#pragma once

#include "core/rules/causes/Attempt.h"
#include "core/rules/support/OpSketch.h"

namespace tlsp {

/// What one of upstream's ops demands of its payload. Each has a case in test/reasons.
struct Precondition {
  /// What becomes of a step that breaks it.
  enum class Breach : std::uint8_t {
    Fails,
    /// The step does not check, and leaves IR that does not verify.
    Corrupts,
    Crashes,
  };

  /// Without `transform.`.
  std::string_view op;
  Explain explain = nullptr;
  Breach breach = Breach::Fails;
  /// For a step with many ways to fail: what MLIR says when it is this one.
  std::string_view phrase = {};
};

// One file each.
std::span<const Precondition> bufferPreconditions();
std::span<const Precondition> convolutionPreconditions();
std::span<const Precondition> fusionPreconditions();
std::span<const Precondition> gpuPreconditions();
std::span<const Precondition> loopPreconditions();
std::span<const Precondition> navigationPreconditions();
std::span<const Precondition> paddingPreconditions();
std::span<const Precondition> reductionPreconditions();
std::span<const Precondition> structuredPreconditions();

/// The ops of a step's first operand that break one precondition.
struct Cause {
  std::vector<OpSketch> culprits;
  /// Of the first.
  std::string why;
  /// As in `Precondition`.
  std::string_view phrase = {};
};

/// Makes the attempt on each op of the step's first operand. No culprit means no cause.
Cause findCause(Attempt attempt, Explain explain);

/// Must be called before the step runs, since even one that fails may change its payload.
std::vector<Cause> findCauses(const SourceIndex &source, const RunningStep &step,
                              Precondition::Breach breach, const HandleNames *names = nullptr);

/// What is left when a step fails and no precondition is broken, for a step that tries a closed
/// list of patterns; else empty.
std::string_view causeByElimination(mlir::Operation *step);

/// "the linalg.fill: why", or the same of several ops.
std::string describeCause(const SourceIndex &source, const RunningStep &step, const Cause &cause);

} // namespace tlsp

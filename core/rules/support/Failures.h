#pragma once

#include "core/rules/RuleContext.h"

namespace tlsp {

/// Reports a step's failure in a rule's own words: as an error if it fails the run, as
/// `suppressed-failure` if it is hidden, and not at all if it only makes a matcher say no.
void reportFailure(RuleContext &context, const RunningStep &step, const Failure &failure,
                   Finding finding);

/// A mistake that shows in a step's operands before it runs, while their payload can be read.
struct Prediction {
  enum class Effect : std::uint8_t {
    /// The finding is made only if the step does fail.
    Fails,
    /// The step succeeds and does harm: the finding is a warning.
    Misleads,
    /// The step must not be run.
    Crashes,
  };
  Effect effect = Effect::Fails;
  Finding finding;
};

using Predictor = std::function<std::optional<Prediction>(RuleContext &, const RunningStep &)>;

/// An observer that asks `predict` before each step and reports what comes true.
std::unique_ptr<StepObserver> watchFor(RuleContext &context, Predictor predict);

/// Reports what is predicted from the script alone. It stands unless a run reaches `op`.
void guessFrom(RuleContext &context, mlir::Operation *op, Prediction prediction);

/// A prediction about a payload op, which it links.
Prediction predictionAbout(const RuleContext &context, mlir::Operation *target,
                           Prediction::Effect effect, const char *rule, Span span,
                           std::string message);

} // namespace tlsp

#include "core/rules/support/Failures.h"

#include "core/rules/support/OpSketch.h"
#include "core/rules/support/Scripts.h"
#include "core/rules/support/Wording.h"

namespace tlsp {

/// Whether an operand is empty because of a step that has been reported.
static bool followsOn(const RuleContext &context, const RunningStep &step) {
  for (auto [operand, payload] : llvm::zip(step.op->getOperands(), step.operands))
    for (mlir::Operation *origin = operand.getDefiningOp(); origin && payload.empty();
         origin = origin->getNumOperands() != 0 ? origin->getOperand(0).getDefiningOp() : nullptr)
      if (context.hasFinding(origin))
        return true;
  return false;
}

void reportFailure(RuleContext &context, const RunningStep &step, const Failure &failure,
                   Finding finding) {
  if (failure.effect == FailureEffect::Rejection ||
      (failure.effect == FailureEffect::Suppressed && followsOn(context, step)))
    return;
  if (failure.effect == FailureEffect::Fatal) {
    finding.severity = Severity::Error;
    finding.upstream = failure.diagnostics;
  } else {
    if (!context.firstTime(concat(rule::kSuppressedFailure, static_cast<void *>(step.op))))
      return;
    finding.rule = rule::kSuppressedFailure;
    finding.severity = Severity::Warning;
    finding.message = "failures(suppress) hides that " + finding.message;
    if (failure.suppressor) {
      Span mode = context.source.findToken(failure.suppressor, "suppress");
      relate(finding, mode, "suppressed here");
      if (mode.file == finding.span.file && context.source.text(mode) == "suppress")
        finding.fixes.push_back({"Propagate failures", false, {{mode.range, "propagate"}}});
    }
  }
  context.report(step.op, std::move(finding));
}

namespace {

class PredictingObserver : public RuleObserver {
public:
  PredictingObserver(RuleContext &context, Predictor predict)
      : RuleObserver(context), predict(std::move(predict)) {}

  bool beforeStep(const RunningStep &step) override {
    // Matchers run once for each payload op, and hold only match ops, which fail safely.
    if (step.matcher)
      return true;
    std::optional<Prediction> prediction = predict(context, step);
    if (!prediction)
      return true;
    if (prediction->effect != Prediction::Effect::Crashes) {
      pending.try_emplace(step.id, std::move(*prediction));
      return true;
    }
    if (!context.hasError(step.op))
      context.report(step.op, std::move(prediction->finding));
    return false;
  }

  void afterStep(const RunningStep &step, const StepResult &result) override {
    auto found = pending.find(step.id);
    if (found == pending.end())
      return;
    Prediction prediction = std::move(found->second);
    pending.erase(found);
    if (prediction.effect == Prediction::Effect::Misleads) {
      prediction.finding.severity = Severity::Warning;
      if (result.outcome == StepOutcome::Success)
        context.report(step.op, std::move(prediction.finding));
    } else if (result.failure && !result.failure->repeated && !context.hasError(step.op)) {
      reportFailure(context, step, *result.failure, std::move(prediction.finding));
    }
  }

private:
  Predictor predict;
  std::map<StepId, Prediction> pending;
};

} // namespace

std::unique_ptr<StepObserver> watchFor(RuleContext &context, Predictor predict) {
  return std::make_unique<PredictingObserver>(context, std::move(predict));
}

void guessFrom(RuleContext &context, mlir::Operation *op, Prediction prediction) {
  bool fails = prediction.effect != Prediction::Effect::Misleads && !context.mayBeRunOtherwise();
  prediction.finding.severity = fails ? severityIfReached(context.program, op) : Severity::Warning;
  context.guess(op, std::move(prediction.finding));
}

Prediction predictionAbout(const RuleContext &context, mlir::Operation *target,
                           Prediction::Effect effect, const char *rule, Span span,
                           std::string message) {
  Prediction prediction{effect, {rule, Severity::Error, span, std::move(message)}};
  OpSketch(target).linkFrom(prediction.finding, context.source);
  return prediction;
}

} // namespace tlsp

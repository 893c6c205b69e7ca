#include "core/rules/run/FailureWording.h"

#include "core/ir/MlirWording.h"
#include "core/ir/ScriptOps.h"
#include "core/rules/support/Failures.h"
#include "core/rules/support/Scripts.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

namespace tlsp {

namespace {

class FailureObserver : public RuleObserver {
public:
  FailureObserver(RuleContext &context, FailureEffect effect)
      : RuleObserver(context), effect(effect) {}

  bool beforeStep(const RunningStep &step) override {
    lastStarted = step.id;
    targets.clear();
    if (!step.operands.empty())
      for (mlir::Operation *op : step.operands.front().ops)
        targets.push_back({op->getName(), op->getLoc()});
    return true;
  }

  void afterStep(const RunningStep &step, const StepResult &result) override {
    if (!result.failure || result.failure->effect != effect)
      return;
    const Failure &failure = *result.failure;
    if (effect == FailureEffect::Suppressed && context.hasFinding(step.op))
      return;
    mlir::Operation *blamed = blamedOp(step, failure);
    if (context.hasError(step.op) || context.hasError(blamed))
      return;
    if (step.id != lastStarted)
      targets.clear();
    reportFailure(context, step, failure, word(step, blamed, failure));
  }

private:
  /// A payload op of the first operand, as it was before the step.
  struct Target {
    mlir::OperationName name;
    mlir::Location location;
  };

  /// The script op that MLIR's first error names, which for a terminator is not the step's own.
  mlir::Operation *blamedOp(const RunningStep &step, const Failure &failure) const {
    if (failure.diagnostics.empty() || !failure.diagnostics.front().span)
      return step.op;
    Span named = *failure.diagnostics.front().span;
    auto isNamed = [&](mlir::Operation *op) {
      Span name = source.nameSpan(op);
      return name.file == named.file && name.range.contains(named.range.begin);
    };
    mlir::Operation *blamed = step.op;
    if (!isNamed(step.op))
      forEachScriptOp(context.program, [&](mlir::Operation *op) {
        if (isNamed(op))
          blamed = op;
      });
    return blamed;
  }

  Finding word(const RunningStep &step, mlir::Operation *blamed, const Failure &failure) const {
    Finding finding{rule::kStepFailed, Severity::Error, source.nameSpan(blamed), ""};
    std::string cause = causeOf(failure);
    finding.message = concat(displayName(step.op), " failed", failedTargets(step, failure),
                             cause.empty() ? ", and MLIR gives no reason" : ": ", cause,
                             operandHint(step, cause));
    relateDiagnostics(finding, failure.diagnostics);
    if (finding.related.empty())
      for (const Target &target : llvm::ArrayRef(targets).take_front(3))
        relate(finding, source.span(target.location),
               concat("the ", target.name, " comes from here"));
    if (blamed != step.op)
      relate(finding, source.nameSpan(step.op), "while running this");
    for (const RunningStep *caller = step.parent; caller; caller = caller->parent)
      if (!caller->op->isAncestor(step.op) && caller->op->getNumRegions() == 0)
        relate(finding, source.nameSpan(caller->op), "called from here");
    return finding;
  }

  /// The first message that says more than that the step failed.
  static std::string causeOf(const Failure &failure) {
    for (const MlirDiagnostic &diagnostic : failure.diagnostics) {
      std::string message = tidyMessage(diagnostic.message);
      if (diagnostic.kind != MlirDiagnostic::Kind::Note && !message.empty() &&
          !message.ends_with(wording::kFailedToApply))
        return message;
    }
    return "";
  }

  /// " on the linalg.fill", or " on 2 of the 5 ops in %ops (2 linalg.fill)".
  std::string failedTargets(const RunningStep &step, const Failure &failure) const {
    if (targets.empty())
      return "";
    if (targets.size() == 1)
      return concat(" on the ", targets.front().name);
    std::set<Span> mentioned;
    std::size_t errors = 0;
    for (const MlirDiagnostic &diagnostic : failure.diagnostics) {
      errors += diagnostic.kind == MlirDiagnostic::Kind::Error ? 1 : 0;
      if (diagnostic.span)
        mentioned.insert(*diagnostic.span);
    }
    OpCounts failed;
    std::size_t count = 0;
    for (const Target &target : targets) {
      std::optional<Span> span = source.span(target.location);
      if (span && mentioned.contains(*span)) {
        failed.add(target.name.getStringRef());
        ++count;
      }
    }
    // Ops made from one source op share its location, so MLIR's notes may fit too many.
    if (count == 0 || count > errors)
      return "";
    return concat(" on ", count, " of the ", targets.size(), " ops in ",
                  source.name(step.op->getOperand(0)), " (", listOf(failed.sorted()), ")");
  }

  /// Names the operand when the complaint is likely about how much it holds.
  std::string operandHint(const RunningStep &step, llvm::StringRef cause) const {
    bool wantsOne = wording::saysAny(cause, wording::kExactlyOne, wording::kSingle);
    for (auto [operand, payload] : llvm::zip(step.op->getOperands(), step.operands)) {
      if (payload.empty())
        return concat("; ", source.name(operand), " is empty");
      if (wantsOne && payload.ops.size() > 1)
        return concat("; ", source.name(operand), " holds ", countOf(payload.ops.size(), "op"),
                      ", so use transform.foreach");
    }
    return "";
  }

  FailureEffect effect;
  /// `targets` belongs to this step.
  StepId lastStarted = kNoStep;
  std::vector<Target> targets;
};

} // namespace

std::unique_ptr<StepObserver> watchFailures(RuleContext &context, FailureEffect effect) {
  return std::make_unique<FailureObserver>(context, effect);
}

} // namespace tlsp

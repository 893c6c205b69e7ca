#include "core/rules/run/FailureWording.h"

#include "core/ir/MlirWording.h"
#include "core/ir/ScriptOps.h"
#include "core/rules/causes/Preconditions.h"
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
    causes.clear();
    if (step.operands.empty() || (effect == FailureEffect::Suppressed && !isUnderSuppression(step)))
      return true;
    for (mlir::Operation *op : step.operands.front().ops)
      targets.emplace_back(op);
    causes = findCauses(source, step, Precondition::Breach::Fails, &names);
    return effect != FailureEffect::Fatal || !refuseCrash(step);
  }

  void afterStep(const RunningStep &step, const StepResult &result) override {
    names.afterStep(step, result);
    if (!result.failure || result.failure->effect != effect)
      return;
    const Failure &failure = *result.failure;
    if (effect == FailureEffect::Suppressed && context.hasFinding(step.op))
      return;
    mlir::Operation *blamed = blamedOp(step, failure);
    if (context.hasError(step.op) || context.hasError(blamed))
      return;
    if (step.id != lastStarted) {
      targets.clear();
      causes.clear();
    }
    reportFailure(context, step, failure, word(step, blamed, failure));
  }

private:
  static bool isUnderSuppression(const RunningStep &step) {
    return step.parent && (suppressesFailures(step.parent->op) || isUnderSuppression(*step.parent));
  }

  bool refuseCrash(const RunningStep &step) const {
    std::vector<Cause> crashes = findCauses(source, step, Precondition::Breach::Crashes);
    if (crashes.empty())
      return false;
    Finding finding{rule::kStepFailed, Severity::Error, source.nameSpan(step.op),
                    concat(displayName(step.op), " would crash on ",
                           describeCause(source, step, crashes.front()))};
    linkFirstFew(finding, crashes.front().culprits);
    context.report(step.op, std::move(finding));
    return true;
  }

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
    if (const Cause *cause = brokenPrecondition(failure)) {
      finding.message =
          concat(displayName(step.op), " failed on ", describeCause(source, step, *cause));
      linkFirstFew(finding, cause->culprits);
      relateDiagnostics(finding, failure.diagnostics);
    } else {
      std::string reason = reasonOfMlir(failure);
      if (reason.empty())
        reason = causeByElimination(step.op);
      std::vector<OpSketch> failed = failedTargets(failure);
      finding.message = concat(
          displayName(step.op), " failed",
          failed.empty() ? ""
                         : " on " + someOf(source, step.op->getOperand(0), failed, targets.size()),
          reason.empty() ? ", and MLIR gives no reason" : ": ", reason, operandHint(step, reason));
      linkFirstFew(finding, failed);
      relateDiagnostics(finding, failure.diagnostics);
      if (finding.related.empty())
        linkFirstFew(finding, targets);
    }
    if (blamed != step.op)
      relate(finding, source.nameSpan(step.op), "while running this");
    for (const RunningStep *caller = step.parent; caller; caller = caller->parent)
      if (!caller->op->isAncestor(step.op) && caller->op->getNumRegions() == 0)
        relate(finding, source.nameSpan(caller->op), "called from here");
    return finding;
  }

  void linkFirstFew(Finding &finding, llvm::ArrayRef<OpSketch> ops) const {
    for (const OpSketch &op : ops.take_front(3))
      op.linkFrom(finding, source);
  }

  const Cause *brokenPrecondition(const Failure &failure) const {
    auto says = [&](llvm::StringRef phrase) {
      return llvm::any_of(failure.diagnostics, [&](const MlirDiagnostic &diagnostic) {
        return llvm::StringRef(diagnostic.message).contains(phrase);
      });
    };
    // A step counts its handles before it looks at their ops.
    if (targets.size() > 1 &&
        (says(wording::kExactlyOne) || says(wording::kExactly1) || says(wording::kSingle)))
      return nullptr;
    auto found = llvm::find_if(
        causes, [&](const Cause &cause) { return cause.phrase.empty() || says(cause.phrase); });
    return found == causes.end() ? nullptr : &*found;
  }

  /// The first message that says more than that the step failed, and what a rewrite said of why.
  std::string reasonOfMlir(const Failure &failure) const {
    std::string reason;
    for (const MlirDiagnostic &diagnostic : failure.diagnostics) {
      std::string message = tidyMessage(diagnostic.message);
      if (reason.empty() && diagnostic.kind != MlirDiagnostic::Kind::Note &&
          !message.ends_with(wording::kFailedToApply))
        reason = message;
    }
    if (failure.matchFailures.empty())
      return reason;
    std::string detail = tidyMessage(failure.matchFailures.front().message);
    if (reason.empty() || llvm::StringRef(reason).contains(detail))
      return reason.empty() ? detail : reason;
    return concat(reason, " (", detail, ")");
  }

  /// Those that MLIR points at; empty if that does not tell.
  std::vector<OpSketch> failedTargets(const Failure &failure) const {
    if (targets.size() <= 1)
      return targets;
    std::set<Span> mentioned;
    std::size_t errors = 0;
    for (const MlirDiagnostic &diagnostic : failure.diagnostics) {
      errors += diagnostic.kind == MlirDiagnostic::Kind::Error ? 1 : 0;
      if (diagnostic.span)
        mentioned.insert(*diagnostic.span);
    }
    std::vector<OpSketch> failed;
    for (const OpSketch &target : targets)
      if (std::optional<Span> span = source.span(target.location);
          span && mentioned.contains(*span))
        failed.push_back(target);
    // Ops made from one source op share its location, so MLIR's notes may fit too many.
    return failed.size() > errors ? std::vector<OpSketch>() : failed;
  }

  /// Names the operand when the complaint is likely about how much it holds.
  std::string operandHint(const RunningStep &step, llvm::StringRef cause) const {
    bool wantsOne =
        wording::saysAny(cause, wording::kExactlyOne, wording::kExactly1, wording::kSingle);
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
  HandleNames names;
  /// The payload ops of its first operand as they were before it, and what was wrong with them.
  StepId lastStarted = kNoStep;
  std::vector<OpSketch> targets;
  std::vector<Cause> causes;
};

} // namespace

std::unique_ptr<StepObserver> watchFailures(RuleContext &context, FailureEffect effect) {
  return std::make_unique<FailureObserver>(context, effect);
}

} // namespace tlsp

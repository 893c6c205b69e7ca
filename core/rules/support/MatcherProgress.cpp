#include "core/rules/support/MatcherProgress.h"

#include "core/ir/ScriptOps.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/Transform/IR/TransformOps.h"

namespace tlsp {

bool isForKindOf(mlir::Operation *matcher, mlir::Operation *candidate) {
  mlir::Region &body = matcher->getRegion(0);
  if (body.empty() || body.getNumArguments() == 0)
    return true;
  return llvm::all_of(body.getArgument(0).getUsers(), [&](mlir::Operation *user) {
    if (user->getParentOp() != matcher)
      return true;
    if (auto byName = llvm::dyn_cast<mlir::transform::MatchOperationNameOp>(user))
      return llvm::is_contained(byName.getOpNames(), candidate->getName().getIdentifier());
    return !isTransformOp(user, "match.structured") || llvm::isa<mlir::linalg::LinalgOp>(candidate);
  });
}

/// What the operands of a predicate hold, where that is short: "%rank = 3".
static std::vector<std::string> describeOperands(const SourceIndex &source,
                                                 const RunningStep &step) {
  constexpr std::size_t kMostEntries = 4;
  std::vector<std::string> operands;
  for (auto [operand, held] : llvm::zip(step.op->getOpOperands(), step.operands)) {
    std::vector<std::string> entries;
    for (mlir::Attribute parameter : llvm::ArrayRef(held.params).take_front(kMostEntries)) {
      auto number = llvm::dyn_cast<mlir::IntegerAttr>(parameter);
      entries.push_back(number ? concat(number.getValue()) : concat(parameter));
    }
    for (mlir::Value value : llvm::ArrayRef(held.values).take_front(kMostEntries))
      entries.push_back(concat(value.getType()));
    if (!entries.empty())
      operands.push_back(concat(source.text(source.operandSpan(operand)), " = ",
                                llvm::join(entries, ", "),
                                held.size() > kMostEntries ? ", ..." : ""));
  }
  return operands;
}

static std::string complaintOf(const SourceIndex &source, const RunningStep &step,
                               const Failure &failure) {
  std::string said =
      failure.diagnostics.empty() ? "" : tidyMessage(failure.diagnostics.front().message);
  if (step.hasStandIns)
    return said;
  if (auto byName = llvm::dyn_cast<mlir::transform::MatchOperationNameOp>(step.op);
      byName && step.operands.front().ops.size() == 1)
    return concat(source.text(source.operandSpan(step.op->getOpOperand(0))), " is ",
                  step.operands.front().ops.front()->getName(), ", not ",
                  llvm::join(byName.getOpNames().getAsValueRange<mlir::StringAttr>(), " or "));
  std::vector<std::string> operands = describeOperands(source, step);
  return operands.empty() ? said : said + "; " + llvm::join(operands, ", ");
}

void MatcherProgress::afterStep(const SourceIndex &source, const RunningStep &step,
                                const StepResult &result, bool wordsComplaint) {
  if (!step.matcher)
    return;
  if (result.outcome == StepOutcome::Success)
    ++current.passed;
  else if (result.failure && wordsComplaint)
    current.complaint = complaintOf(source, step, *result.failure);
}

MatcherProgress::Attempt MatcherProgress::endAttempt(mlir::Operation *matcher,
                                                     mlir::Operation *candidate) {
  current.isRightKind = !candidate || isForKindOf(matcher, candidate);
  return std::exchange(current, {});
}

} // namespace tlsp

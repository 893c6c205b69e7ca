#include "core/rules/causes/Preconditions.h"

#include "core/ir/ScriptOps.h"
#include "core/rules/support/Wording.h"

#include "llvm/ADT/StringMap.h"

namespace tlsp {

static llvm::ArrayRef<const Precondition *> preconditionsOf(mlir::Operation *op) {
  static const auto kByName = [] {
    llvm::StringMap<std::vector<const Precondition *>> byName;
    for (std::span<const Precondition> group :
         {bufferPreconditions(), convolutionPreconditions(), fusionPreconditions(),
          gpuPreconditions(), loopPreconditions(), navigationPreconditions(),
          paddingPreconditions(), reductionPreconditions(), structuredPreconditions()})
      for (const Precondition &precondition : group)
        byName[concat("transform.", precondition.op)].push_back(&precondition);
    return byName;
  }();
  auto found = kByName.find(op->getName().getStringRef());
  if (found == kByName.end())
    return {};
  return found->second;
}

Cause findCause(Attempt attempt, Explain explain) {
  Cause cause;
  for (mlir::Operation *target : attempt.step.operands.front().ops) {
    attempt.target = target;
    std::string why = explain(attempt);
    if (why.empty())
      continue;
    if (cause.culprits.empty())
      cause.why = std::move(why);
    cause.culprits.emplace_back(target);
  }
  return cause;
}

std::vector<Cause> findCauses(const SourceIndex &source, const RunningStep &step,
                              Precondition::Breach breach, const HandleNames *names) {
  std::vector<Cause> causes;
  if (step.hasStandIns || step.matcher || step.operands.empty())
    return causes;
  for (const Precondition *precondition : preconditionsOf(step.op)) {
    if (precondition->breach != breach)
      continue;
    Cause cause = findCause({source, step, nullptr, names}, precondition->explain);
    cause.phrase = precondition->phrase;
    if (!cause.culprits.empty())
      causes.push_back(std::move(cause));
  }
  return causes;
}

std::string_view causeByElimination(mlir::Operation *step) {
  if (isTransformOp(step, "structured.specialize"))
    return "MLIR knows no named op with that body and those indexing maps";
  if (isTransformOp(step, "structured.decompose"))
    return "MLIR knows no 1-D form of an op with that body and those indexing maps";
  return "";
}

std::string describeCause(const SourceIndex &source, const RunningStep &step, const Cause &cause) {
  return concat(
      someOf(source, step.op->getOperand(0), cause.culprits, step.operands.front().ops.size()),
      cause.culprits.size() > 1 ? concat(", first on ", anOp(cause.culprits.front().name)) : "",
      ": ", cause.why);
}

} // namespace tlsp

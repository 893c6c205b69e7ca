#include "core/ir/ScriptOps.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Scripts.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"

namespace tlsp {

namespace {

class ErasedPayloadObserver : public RuleObserver {
public:
  using RuleObserver::RuleObserver;

  bool beforeStep(const RunningStep &step) override {
    if (step.matcher || inspectsEmptiness(step.op) || context.hasError(step.op))
      return true;
    for (auto [operand, payload] : llvm::zip(step.op->getOpOperands(), step.operands)) {
      auto found = filled.find(operand.get());
      if (found == filled.end())
        continue;
      if (payload.empty()) {
        report(operand, found->second);
        filled.erase(found);
      } else {
        found->second.rewritesBefore = rewrites.size();
      }
    }
    return true;
  }

  void afterStep(const RunningStep &step, const StepResult &result) override {
    if (step.matcher)
      return;
    // A parent's changes are those of its children, which have just ended.
    bool isLeaf = lastEnded < step.id;
    lastEnded = step.id;
    if (isLeaf && modifiesPayload(step.op))
      rewrites.push_back(step.op);
    for (auto [handle, payload] : llvm::zip(step.op->getResults(), result.results)) {
      filled.erase(handle);
      if (!payload.ops.empty() && payload.ops.front())
        filled.try_emplace(handle, Held{payload.ops.size(), rewrites.size()});
    }
  }

private:
  struct Held {
    std::size_t count = 0;
    /// The size of `rewrites` when the handle was last seen to hold anything.
    std::size_t rewritesBefore = 0;
  };

  static bool modifiesPayload(mlir::Operation *op) {
    auto transform = llvm::dyn_cast<mlir::transform::TransformOpInterface>(op);
    return transform && mlir::transform::doesModifyPayload(transform);
  }

  void report(mlir::OpOperand &operand, const Held &held) {
    Span use = source.operandSpan(operand);
    std::string name = source.name(operand.get());
    llvm::ArrayRef<mlir::Operation *> suspects =
        llvm::ArrayRef(rewrites).drop_front(held.rewritesBefore);
    std::string culprit = "an earlier step";
    if (!suspects.empty() && llvm::all_equal(suspects))
      culprit = concat(displayName(suspects.front()), " on ",
                       source.describeLine(source.nameSpan(suspects.front()), use));
    Finding finding{rule::kErasedPayload, Severity::Warning, use,
                    concat(name, " is empty here: ", culprit, " erased the ",
                           held.count == 1 ? "op" : countOf(held.count, "op"),
                           " that it held; match again after that step")};
    relate(finding, source.definitionSpan(operand.get()), name + " is defined here");
    for (mlir::Operation *suspect : suspects.take_front(16))
      relate(finding, source.nameSpan(suspect), "the payload is rewritten here");
    context.report(operand.getOwner(), std::move(finding));
  }

  llvm::DenseMap<mlir::Value, Held> filled;
  /// The steps so far that may have changed the payload.
  std::vector<mlir::Operation *> rewrites;
  StepId lastEnded = kNoStep;
};

} // namespace

extern const Rule kErasedPayloadRule{
    .id = rule::kErasedPayload,
    .severity = Severity::Warning,
    .summary = "A live handle has become empty, because its ops were erased.",
    .explanation = "Clean-up steps do not consume handles. When they erase an op, it is quietly "
                   "dropped from the handles that hold it, and later steps on those do nothing.",
    .broken = TLSP_EXAMPLE(R"(
    %tile, %loop = transform.structured.tile_using_for %mm tile_sizes [32]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %slice = transform.get_producer_of_operand %tile[1] : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %fn {
      transform.apply_patterns.canonicalization
    } {transform.silence_tracking_failures} : !transform.any_op
    transform.annotate %slice "acme.prefetch" : !transform.any_op)"),
    .repaired = TLSP_EXAMPLE(R"(
    %tile, %loop = transform.structured.tile_using_for %mm tile_sizes [32]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.apply_patterns to %fn {
      transform.apply_patterns.canonicalization
    } : !transform.any_op
    %slice = transform.get_producer_of_operand %tile[0] : (!transform.any_op) -> !transform.any_op
    transform.annotate %slice "acme.prefetch" : !transform.any_op)"),
    .turn = Turn::General,
    .watchRun = makeObserver<ErasedPayloadObserver>,
};

} // namespace tlsp

#include "core/ir/ScriptOps.h"
#include "core/rules/quality/ResultObserver.h"
#include "core/rules/support/Accumulators.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Loops.h"
#include "core/rules/support/Wording.h"

#include "llvm/ADT/SetVector.h"

namespace tlsp {

namespace {

class AccumulatorInMemoryObserver : public ResultObserver {
public:
  explicit AccumulatorInMemoryObserver(RuleContext &context)
      : ResultObserver(context, writesVector) {}

  void afterStep(const RunningStep &step, const StepResult &result) override {
    ResultObserver::afterStep(step, result);
    if (isTransformOp(step.op, "structured.hoist_redundant_vector_transfers") ||
        isTransformOp(step.op, "loop.hoist_loop_invariant_subsets"))
      hoistingSteps.insert(step.op);
  }

private:
  void judge(mlir::Operation *maker, llvm::ArrayRef<mlir::Operation *> writes) override {
    // `no-effect` has said why an attempt to hoist came to nothing.
    if (llvm::any_of(hoistingSteps,
                     [&](mlir::Operation *step) { return context.hasFinding(step); }))
      return;
    llvm::SetVector<mlir::Operation *> loops;
    for (mlir::Operation *write : writes) {
      mlir::Operation *parent = write->getParentOp();
      loops.insert(isForLoop(parent) ? parent : parent->getParentOp());
    }
    llvm::DenseSet<mlir::Operation *> own(writes.begin(), writes.end());
    for (mlir::Operation *loop : loops)
      for (const Accumulator &accumulator : accumulatorsOf(loop))
        if (own.contains(accumulator.write) && !accumulator.isOnTensor() &&
            repetitionsOf(accumulator.write).isHot())
          return report(maker, accumulator);
  }

  void report(mlir::Operation *maker, const Accumulator &accumulator) {
    std::optional<std::int64_t> trips = tripCountOf(accumulator.loop);
    warn(rule::kAccumulatorInMemory, maker, accumulator.write,
         concat("makes an accumulator, a ", accumulator.read->getResult(0).getType(),
                ", that is loaded and stored in ",
                trips ? concat("each of the ", *trips, " iterations") : "every iteration",
                " of its loop; hoist it with apply_licm and loop.hoist_loop_invariant_subsets on "
                "tensors, or with hoist_redundant_vector_transfers on memrefs"));
  }

  llvm::SmallSetVector<mlir::Operation *, 2> hoistingSteps;
};

} // namespace

#define TLSP_ACCUMULATOR_EXAMPLE(lines)                                                            \
  TLSP_PAYLOAD_EXAMPLE(                                                                            \
      "linalg.matmul",                                                                             \
      "    %tile, %loops:3 = transform.structured.tile_using_for %op tile_sizes [8, 8, 1]\n"       \
      "      : (!transform.any_op)\n"                                                              \
      "      -> (!transform.any_op, !transform.any_op, !transform.any_op, !transform.any_op)\n"    \
      "    transform.structured.vectorize %tile : !transform.any_op\n" lines,                      \
      TLSP_EXAMPLE_BUFFERS)

extern const Rule kAccumulatorInMemoryRule{
    .id = rule::kAccumulatorInMemory,
    .severity = Severity::Warning,
    .summary = "A vector accumulator is loaded and stored in every iteration of its loop.",
    .explanation =
        "LLVM can seldom prove that nothing else touches the memory, so the sum does not stay in "
        "registers. The finding is on the step that made the transfers, if they are on memrefs and "
        "still in the loop at the lowering or at the end of the script. Where a hoisting step "
        "passed them by, `no-effect` says why instead.",
    .broken = TLSP_ACCUMULATOR_EXAMPLE(""),
    .repaired = TLSP_ACCUMULATOR_EXAMPLE(
        "    %fn = transform.get_parent_op %loops#0 : (!transform.any_op) -> !transform.any_op\n"
        "    transform.apply_patterns to %fn {\n"
        "      transform.apply_patterns.memref.fold_memref_alias_ops\n"
        "    } : !transform.any_op\n"
        "    %hoisted = transform.structured.hoist_redundant_vector_transfers %fn\n"
        "      : (!transform.any_op) -> !transform.any_op\n"),
    .watchRun = makeObserver<AccumulatorInMemoryObserver>,
};

} // namespace tlsp

#include "core/ir/ScriptOps.h"
#include "core/rules/quality/ResultObserver.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Loops.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace tlsp {

namespace {

namespace memref = mlir::memref;

/// Of all the ops that MLIR takes for allocation scopes, only these free the stack once lowered.
bool restoresStack(mlir::Operation *op) {
  return llvm::isa<memref::AllocaScopeOp>(op) || op->getName().getDialectNamespace() == "omp";
}

class AllocaInLoopObserver : public ResultObserver {
public:
  explicit AllocaInLoopObserver(RuleContext &context)
      : ResultObserver(context,
                       [](mlir::Operation *op) { return llvm::isa<memref::AllocaOp>(op); }) {}

private:
  void judge(mlir::Operation *maker, llvm::ArrayRef<mlir::Operation *> allocas) override {
    mlir::Operation *worst = nullptr;
    std::uint64_t most = 0;
    for (mlir::Operation *op : allocas) {
      Repetitions repetitions = repetitionsOf(op, restoresStack);
      std::uint64_t bytes = llvm::SaturatingMultiply(
          repetitions.weight(), bytesOf(op->getResult(0).getType()).value_or(1));
      if (repetitions.isHot() && bytes > most) {
        worst = op;
        most = bytes;
      }
    }
    if (!worst)
      return;
    mlir::Type type = worst->getResult(0).getType();
    Repetitions repetitions = repetitionsOf(worst, restoresStack);
    warn(rule::kAllocaInLoop, maker, worst,
         concat("leaves a memref.alloca of ", type, " in a loop, where it runs ",
                repetitions.text(), ", and the stack is freed only on return",
                bytesOf(type) && !repetitions.isOpen ? ": " + bytesText(most) + " in all" : "",
                worst->getNumOperands() != 0 ? "; give it a static size, and " : "; ",
                "apply bufferization.buffer_loop_hoisting after it",
                mayAvoidByUnrolling(maker) ? ", or set full_unroll = true" : ""));
  }

  static bool mayAvoidByUnrolling(mlir::Operation *maker) {
    return maker->getNumRegions() != 0 &&
           llvm::any_of(maker->getRegion(0).getOps(), [](mlir::Operation &pattern) {
             return isTransformOp(&pattern, "apply_patterns.vector.transfer_to_scf");
           });
  }
};

} // namespace

#define TLSP_ALLOCA_EXAMPLE(lines)                                                                 \
  TLSP_PAYLOAD_EXAMPLE(                                                                            \
      "linalg.matmul",                                                                             \
      "    %tile, %loop = transform.structured.tile_using_for %op tile_sizes [8]\n"                \
      "      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)\n"                    \
      "    %local = transform.structured.promote %tile {use_alloca}\n"                             \
      "      : (!transform.any_op) -> !transform.any_op\n" lines,                                  \
      TLSP_EXAMPLE_BUFFERS)

extern const Rule kAllocaInLoopRule{
    .id = rule::kAllocaInLoop,
    .severity = Severity::Warning,
    .summary = "A step leaves a `memref.alloca` in a loop.",
    .explanation =
        "Once the loop is lowered, every iteration takes more of the stack, until the function "
        "returns or the stack overflows. `transfer_to_scf` and `promote` make such allocas. It is "
        "reported if it runs at least 8 times, or an unknown number, and no step has hoisted it "
        "before the lowering or the end of the script.",
    .broken = TLSP_ALLOCA_EXAMPLE(""),
    .repaired = TLSP_ALLOCA_EXAMPLE(
        "    %fn = transform.get_parent_op %loop : (!transform.any_op) -> !transform.any_op\n"
        "    transform.bufferization.buffer_loop_hoisting %fn : !transform.any_op\n"),
    .watchRun = makeObserver<AllocaInLoopObserver>,
};

} // namespace tlsp

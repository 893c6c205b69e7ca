#include "core/rules/quality/Conflicts.h"
#include "core/rules/quality/ResultObserver.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Loops.h"
#include "core/rules/support/Passes.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

#include <list>

namespace tlsp {

namespace {

namespace memref = mlir::memref;

bool isAllocOrCopy(mlir::Operation *op) {
  return llvm::isa<memref::AllocOp, memref::CopyOp>(op) ||
         (llvm::isa<mlir::linalg::CopyOp>(op) && op->getNumResults() == 0);
}

/// Bufferization leaves such a copy for a slice that is written in place, and CSE removes it.
bool copiesOntoItself(mlir::Operation *copy) {
  mlir::Operation *from = copy->getOperand(0).getDefiningOp<memref::SubViewOp>();
  mlir::Operation *to = copy->getOperand(1).getDefiningOp<memref::SubViewOp>();
  return copy->getOperand(0) == copy->getOperand(1) ||
         (from && to &&
          llvm::equal(from->getOperands().drop_front(), to->getOperands().drop_front()) &&
          from->getAttrDictionary() == to->getAttrDictionary());
}

bool isHotAllocOrCopy(mlir::Operation *op) {
  return isAllocOrCopy(op) && repetitionsOf(op).isHot() &&
         (llvm::isa<memref::AllocOp>(op) || !copiesOntoItself(op));
}

/// Whether it is hot only through the parallel loops around it.
bool isOncePerThread(mlir::Operation *op) {
  auto isParallel = [](mlir::Operation *loop) {
    return loop->hasTrait<mlir::OpTrait::HasParallelRegion>();
  };
  return !repetitionsOf(op, isParallel).isHot();
}

bool holdsLoop(mlir::Operation *root) {
  return root
      ->walk([](mlir::Operation *op) {
        return op->getNumRegions() != 0 && isLoop(op) ? mlir::WalkResult::interrupt()
                                                      : mlir::WalkResult::advance();
      })
      .wasInterrupted();
}

class AllocInLoopObserver : public ResultObserver {
public:
  explicit AllocInLoopObserver(RuleContext &context) : ResultObserver(context, isAllocOrCopy) {}

  bool beforeStep(const RunningStep &step) override {
    // A step gets one finding, however many functions it is applied to.
    constexpr std::size_t kMostCopies = 64;
    if (auto kept = conflicts.find(step.op);
        isBufferizingStep(step.op) &&
        (kept == conflicts.end() || kept->second.size() < kMostCopies))
      for (mlir::Operation *root : step.operands.front().ops)
        if (root->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>() && holdsLoop(root))
          pending.emplace_back(source, step.op, root);
    return ResultObserver::beforeStep(step);
  }

  void afterStep(const RunningStep &step, const StepResult &result) override {
    ResultObserver::afterStep(step, result);
    if (pending.empty())
      return;
    auto hot = llvm::filter_to_vector(result.created, isHotAllocOrCopy);
    for (mlir::Operation *op : hot)
      if (isOncePerThread(op))
        oncePerThread.insert({op->getLoc(), op->getName()});
    if (!hot.empty())
      conflicts[step.op].splice(conflicts[step.op].end(), pending);
    pending.clear();
  }

private:
  bool isOrigin(mlir::Operation *step) const override {
    return isBufferizingStep(step) || ResultObserver::isOrigin(step);
  }

  void judge(mlir::Operation *maker, llvm::ArrayRef<mlir::Operation *> ops) override {
    if (!conflicts.contains(maker))
      return;
    auto hot = llvm::filter_to_vector(ops, isHotAllocOrCopy);
    std::ranges::stable_sort(hot, std::greater(), [](mlir::Operation *op) {
      return std::pair(llvm::isa<memref::AllocOp>(op), repetitionsOf(op).weight());
    });
    for (mlir::Operation *op : hot) {
      bool isAlloc = llvm::isa<memref::AllocOp>(op);
      // Each iteration of a parallel loop needs scratch memory of its own, and may shuffle that.
      bool mayBeScratch = oncePerThread.contains({op->getLoc(), op->getName()});
      if (isAlloc && mayBeScratch)
        continue;
      std::optional<Conflict> conflict;
      for (Conflicts &candidates : conflicts[maker])
        if (!conflict)
          conflict = candidates.at(op->getLoc());
      // Without a conflict, a copy is one that the payload asks for: a pad, or an insert_slice.
      if (isAlloc ||
          (conflict && conflict->isOutOfPlace && (conflict->isFromOutside || !mayBeScratch)))
        return report(maker, op, conflict.value_or(Conflict()));
    }
  }

  void report(mlir::Operation *maker, mlir::Operation *op, Conflict conflict) {
    mlir::Value buffer = op->getNumResults() != 0 ? op->getResult(0) : op->getOperand(1);
    warn(rule::kAllocInLoop, maker, op,
         concat("puts a ", op->getName(), " of ", buffer.getType(), " in a loop, where it runs ",
                repetitionsOf(op).text(), conflict.why.empty() ? "" : ": ", conflict.why),
         std::move(conflict.links));
  }

  /// For the step that is running.
  std::list<Conflicts> pending;
  /// Noted at once, since a later step may make their loops sequential.
  llvm::DenseSet<std::pair<mlir::Location, mlir::OperationName>> oncePerThread;
  /// By the step.
  std::map<mlir::Operation *, std::list<Conflicts>> conflicts;
};

} // namespace

#define TLSP_PADDED_EXAMPLE(lines)                                                                 \
  TLSP_EXAMPLE(                                                                                    \
      "\n    %tile, %loop = transform.structured.tile_using_for %mm tile_sizes [0, 0, 12]\n"       \
      "      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)\n"                    \
      "    %padded, %pads, %copies = transform.structured.pad %tile {padding_dimensions = [2]}\n"  \
      "      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)\n" \
      "    %buffered = transform.bufferization.one_shot_bufferize %fn\n"                           \
      "      : (!transform.any_op) -> !transform.any_op" lines)

extern const Rule kAllocInLoopRule{
    .id = rule::kAllocInLoop,
    .severity = Severity::Warning,
    .summary = "Bufferization puts an allocation or a copy in a hot loop.",
    .explanation =
        "The message gives the conflict that forced it, from One-Shot Analysis: which op could not "
        "write in place, and which reads the old contents. A loop is hot if its body runs at least "
        "8 times, or an unknown number. What a later step hoists or removes is not reported, nor "
        "is "
        "a copy that the payload asks for, as a pad does, or the scratch memory of one iteration "
        "of a parallel loop.",
    .broken = TLSP_PADDED_EXAMPLE(""),
    .repaired = TLSP_PADDED_EXAMPLE(
        "\n    transform.bufferization.buffer_loop_hoisting %buffered : !transform.any_op"),
    .watchRun = makeObserver<AllocInLoopObserver>,
};

} // namespace tlsp

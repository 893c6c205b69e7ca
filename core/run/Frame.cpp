#include "core/run/Frame.h"

#include "core/ir/ScriptOps.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"

namespace tlsp {

namespace transform = mlir::transform;

void startCallee(Frame &matching, mlir::Block *body, const transform::TransformState &state) {
  mlir::Operation *callee = body->getParentOp();
  mlir::StringAttr name = mlir::SymbolTable::getSymbolName(callee);
  auto each = llvm::dyn_cast<transform::ForeachMatchOp>(matching.op);
  bool isMatcher =
      std::exchange(matching.dueAction, {}) != name &&
      (!each || llvm::is_contained(each.getMatchers(), mlir::FlatSymbolRefAttr::get(name)));
  matching.tryingMatcher = isMatcher ? callee : nullptr;
  matching.rejectedBy = nullptr;
  Payload first = body->getNumArguments() ? mappedPayload(state, body->getArgument(0)) : Payload();
  matching.candidate = first.ops.empty() ? nullptr : first.ops.front();
}

void noteVerdict(Frame &matching, mlir::Operation *matcher, bool accepted) {
  if (!accepted) {
    ++matching.draft.step.rejections;
    // Iterations count the blocks that are in the trace.
    --matching.blocks;
  } else if (auto each = llvm::dyn_cast<transform::ForeachMatchOp>(matching.op)) {
    for (auto [tried, action] : llvm::zip(each.getMatchers(), each.getActions()))
      if (llvm::cast<mlir::SymbolRefAttr>(tried).getLeafReference() ==
          mlir::SymbolTable::getSymbolName(matcher))
        matching.dueAction = llvm::cast<mlir::SymbolRefAttr>(action).getLeafReference();
  }
}

bool mayChangePayloadItself(mlir::Operation *op) {
  if (llvm::isa<transform::AlternativesOp>(op))
    return true;
  return !runsItsBody(op) && !llvm::isa<transform::IncludeOp, transform::ForeachMatchOp>(op) &&
         !op->hasTrait<transform::PossibleTopLevelTransformOpTrait>() &&
         transform::doesModifyPayload(llvm::cast<transform::TransformOpInterface>(op));
}

bool printsScript(const Frame &frame, const transform::TransformState &state) {
  auto holdsScript = [&](mlir::Operation *op) { return op->isAncestor(frame.op); };
  return llvm::isa<transform::PrintOp>(frame.op) &&
         (frame.operands.empty() ? holdsScript(state.getTopLevel())
                                 : llvm::any_of(frame.operands.front().ops, holdsScript));
}

} // namespace tlsp

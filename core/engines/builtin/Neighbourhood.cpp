#include "core/engines/builtin/Neighbourhood.h"

#include <deque>

namespace tlsp {

Neighbourhood::Neighbourhood(llvm::ArrayRef<mlir::Operation *> centres, mlir::Operation *function)
    : function(function) {
  auto note = [&](mlir::Operation *op) {
    if (op)
      members.insert(op);
  };
  for (mlir::Operation *centre : centres) {
    centre->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
      note(op);
      for (mlir::Value operand : op->getOperands())
        note(operand ? operand.getDefiningOp() : nullptr);
    });
    llvm::for_each(centre->getUsers(), note);
    for (mlir::Operation *op = centre; op != function; op = op->getParentOp())
      llvm::for_each(std::array{op->getPrevNode(), op->getNextNode(), op->getParentOp()}, note);
  }
}

void Neighbourhood::findNewOps(Test isKnown,
                               llvm::function_ref<void(mlir::Operation *)> add) const {
  std::deque<mlir::Operation *> suspects;
  auto suspect = [&](mlir::Operation *op) {
    if (op && !isKnown(op))
      suspects.push_back(op);
  };
  auto lookAround = [&](mlir::Operation *op) {
    if (op != function)
      llvm::for_each(std::array{op->getParentOp(), op->getPrevNode(), op->getNextNode()}, suspect);
    for (mlir::Value operand : op->getOperands())
      suspect(operand ? operand.getDefiningOp() : nullptr);
    for (mlir::Region &region : op->getRegions())
      for (mlir::Block &block : region)
        suspect(block.empty() ? nullptr : &block.front());
  };
  for (mlir::Operation *op : llvm::make_filter_range(members, isKnown))
    lookAround(op);

  for (; !suspects.empty(); suspects.pop_front()) {
    mlir::Operation *first = suspects.front();
    if (isKnown(first) || !function->isProperAncestor(first))
      continue;
    while (!isKnown(first->getParentOp()))
      first = first->getParentOp();
    while (first->getPrevNode() && !isKnown(first->getPrevNode()))
      first = first->getPrevNode();
    for (mlir::Operation *root = first; root && !isKnown(root); root = root->getNextNode()) {
      root->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
        if (isKnown(op))
          return;
        add(op);
        lookAround(op);
        llvm::for_each(op->getUsers(), suspect);
      });
    }
  }
}

} // namespace tlsp

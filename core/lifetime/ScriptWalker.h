#pragma once

#include "core/lifetime/Summary.h"

#include "mlir/IR/SymbolTable.h"

namespace tlsp::lifetime {

/// What the walks of all the scripts of a program share.
struct WalkContext {
  explicit WalkContext(mlir::MLIRContext &context) : classes(context) {}

  /// The named sequence that `symbol` means at `user`; null if it has no body.
  mlir::Operation *findCallee(mlir::Operation *user, mlir::Attribute symbol);

  /// An op's effects, which are costly to ask for.
  struct Effects {
    llvm::SmallVector<mlir::Value, 1> consumed;
    bool writesPayload = false;
  };
  const Effects &effectsOf(mlir::Operation *op);

  OpClasses classes;
  llvm::DenseMap<mlir::Operation *, Summary> summaries;
  /// How many steps have been walked inside callees.
  std::size_t stepsInCallees = 0;
  Lifetimes lifetimes;

private:
  mlir::SymbolTableCollection symbols;
  llvm::DenseMap<mlir::Operation *, std::unique_ptr<Effects>> effects;
};

/// Follows one outermost op of a script as the interpreter would, on abstract ops.
///
/// A small callee is walked again at each call, with the caller's handles. Any other is replaced by
/// its summary, so callees must be walked before their callers.
class ScriptWalker {
public:
  explicit ScriptWalker(WalkContext &context) : handles(context.classes), context(context) {}

  Summary walk(mlir::Operation *script, bool isEntry);

  Handles handles;

private:
  using Values = std::vector<Contents>;

  /// Returns what the terminator yields. See `resultsOf` for `lenient`.
  Values walkBlock(mlir::Block &block, Values arguments, bool lenient);
  Values walkOp(mlir::Operation *op, bool lenient);
  void useOperands(mlir::Operation *op);
  void consume(const Contents &consumed, mlir::OpOperand &operand,
               llvm::ArrayRef<mlir::Operation *> deeper = {});
  void reportStale(mlir::OpOperand &use, StaticStaleUse stale);
  Values applyStep(mlir::Operation *op, bool lenient);

  // In ControlFlow.cpp.

  /// Empty if the op runs no other steps.
  std::optional<Values> followControlFlow(mlir::Operation *op, bool lenient);
  Values walkSequence(mlir::Operation *op, bool lenient);
  Values walkForeach(mlir::Operation *op, bool lenient);
  Values walkBranches(mlir::Operation *op, bool lenient);
  Values walkMatchers(mlir::Operation *op);
  Values call(mlir::Operation *op, mlir::Attribute symbol, Values arguments, bool lenient);
  Values applySummary(mlir::Operation *op, const Summary &summary, const Values &arguments);
  /// The invalidations since `first` happen only if a region of `op` runs to its end.
  void makeConditional(std::size_t first, mlir::Operation *op);
  Values operandContents(mlir::Operation *op);
  Contents payloadRoot();

  WalkContext &context;
  SummaryBuilder summary;
  /// The sequences that the walk is in.
  llvm::SmallVector<mlir::Operation *> active;
  AbstractOp *root = nullptr;
  std::size_t steps = 0;
};

} // namespace tlsp::lifetime

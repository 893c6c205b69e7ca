#include "core/rules/run/MatcherTrial.h"

#include "core/ir/MatchedKind.h"
#include "core/ir/ScriptOps.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"

namespace tlsp {

namespace transform = mlir::transform;

/// Whether running the sequence can leave no mark. Diagnostics can be caught, and output cannot.
static bool isHarmless(mlir::Operation *sequence, unsigned depth = 0) {
  constexpr unsigned kMostCalls = 4;
  auto isHarmlessOp = [&](mlir::Operation *op) {
    if (auto include = llvm::dyn_cast<transform::IncludeOp>(op)) {
      mlir::Operation *callee = mlir::SymbolTable::lookupNearestSymbolFrom(op, include.getTarget());
      return callee && depth < kMostCalls && isHarmless(callee, depth + 1);
    }
    llvm::StringRef name = op->getName().getStringRef();
    bool isUpstream = !knownOp(op).name.empty() || name.starts_with("transform.match.") ||
                      name.starts_with("transform.debug.");
    return isUpstream && !llvm::isa<transform::CollectMatchingOp, transform::ForeachMatchOp>(op) &&
           (op == sequence || op->hasTrait<mlir::OpTrait::IsTerminator>() ||
            llvm::isa<transform::MatchOpInterface>(op));
  };
  return !sequence->getRegion(0).empty() && !sequence
                                                 ->walk([&](mlir::Operation *op) {
                                                   return isHarmlessOp(op)
                                                              ? mlir::WalkResult::advance()
                                                              : mlir::WalkResult::interrupt();
                                                 })
                                                 .wasInterrupted();
}

bool wouldAccept(const RunningStep &step, mlir::Operation *matcher, mlir::Operation *candidate) {
  auto sequence = llvm::dyn_cast<transform::NamedSequenceOp>(matcher);
  if (!sequence || sequence.isExternal() || sequence.getNumArguments() != step.operands.size() ||
      rejectsByKind(&sequence.getBody().front().front(), candidate) || !isHarmless(sequence))
    return false;
  mlir::RaggedArray<transform::MappedValue> forwarded;
  for (const Payload &payload : llvm::drop_begin(step.operands)) {
    // An action may have erased the ops and values that a handle held when the step began.
    if (payload.size() != payload.params.size())
      return false;
    forwarded.push_back(llvm::to_vector_of<transform::MappedValue>(payload.params));
  }
  mlir::ScopedDiagnosticHandler silence(matcher->getContext(), [](mlir::Diagnostic &) {});
  return succeeded(transform::applyTransforms(
      candidate, sequence, forwarded, transform::TransformOptions().enableExpensiveChecks(false),
      /*enforceToplevelTransformOp=*/false));
}

} // namespace tlsp

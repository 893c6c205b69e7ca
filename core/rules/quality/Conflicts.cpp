#include "core/rules/quality/Conflicts.h"

#include "core/ir/MlirWording.h"
#include "core/rules/support/Loops.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/SetVector.h"

namespace tlsp {

namespace {

namespace bufferization = mlir::bufferization;

bool bufferizesBoundaries(mlir::Operation *step) {
  if (auto flag = step->getAttrOfType<mlir::BoolAttr>("bufferize_function_boundaries"))
    return flag.getValue();
  auto options = step->getAttrOfType<mlir::DictionaryAttr>("options");
  mlir::Attribute option = options ? options.get("bufferize-function-boundaries") : nullptr;
  auto flag = llvm::dyn_cast_if_present<mlir::BoolAttr>(option);
  return flag ? flag.getValue() : static_cast<bool>(option);
}

bool isSlice(mlir::Operation *op) {
  return op && op->getName().getStringRef() == "tensor.extract_slice";
}

/// The tensor that `value` is a slice of.
mlir::Value wholeOf(mlir::Value value) {
  while (isSlice(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

} // namespace

Conflicts::Conflicts(const SourceIndex &source, mlir::Operation *step, mlir::Operation *root)
    : source(source), copy(root->clone()),
      crossesFunctions(llvm::isa<mlir::ModuleOp>(root) && bufferizesBoundaries(step)) {}

void Conflicts::analyse() {
  mlir::ScopedDiagnosticHandler silence(copy.get()->getContext(), [](mlir::Diagnostic &) {});
  bufferization::OneShotBufferizationOptions options;
  options.allowReturnAllocsFromLoops = options.allowUnknownOps = true;
  options.testAnalysisOnly = options.printConflicts = true;
  options.bufferizeFunctionBoundaries = crossesFunctions;
  bufferization::OneShotAnalysisState state(*copy, options);
  if (failed(crossesFunctions ? bufferization::analyzeModuleOp(*copy, state)
                              : bufferization::analyzeOp(*copy, state)))
    return;
  copy.get()->walk([&](mlir::Operation *op) {
    // The analysis marks the ops of a conflict with attributes such as `C_0[READ: 1]`.
    for (mlir::NamedAttribute mark : op->getDiscardableAttrs()) {
      auto [conflict, role] = mark.getName().getValue().split('[');
      if (role.starts_with(wording::kConflictRead))
        readers.try_emplace(conflict, op);
      else if (role.starts_with(wording::kConflictWrite))
        writeConflicts.try_emplace(op, conflict);
    }
    auto bufferizable = options.dynCastBufferizableOp(op);
    if (!bufferizable || !op->getParentOfType<mlir::LoopLikeOpInterface>())
      return;
    for (mlir::OpOperand &operand : op->getOpOperands()) {
      if (!llvm::isa<mlir::TensorType>(operand.get().getType()) || state.isInPlace(operand))
        continue;
      outOfPlace.try_emplace(op->getLoc(), &operand);
      if (mlir::Value whole = wholeOf(operand.get()); !state.isWritable(whole))
        readOnly.insert(whole);
    }
    for (mlir::Value result : op->getResults())
      if (llvm::isa<mlir::TensorType>(result.getType()) &&
          bufferizable.bufferizesToAllocation(result))
        allocating.try_emplace(op->getLoc(), op);
  });
}

mlir::Operation *Conflicts::readerAgainst(mlir::Operation *op) const {
  constexpr std::size_t kMostVisited = 64;
  llvm::SetVector<mlir::Operation *> chain;
  chain.insert(op);
  for (std::size_t next = 0; next < std::min(chain.size(), kMostVisited); ++next) {
    if (mlir::Operation *reader = readers.lookup(writeConflicts.lookup(chain[next])))
      return reader;
    chain.insert_range(chain[next]->getUsers());
  }
  return nullptr;
}

Conflict Conflicts::explain(mlir::OpOperand &operand) const {
  mlir::OpOperand *written = &operand;
  while (isSlice(written->getOwner()) && !written->getOwner()->use_empty())
    written = &*written->getOwner()->use_begin();
  mlir::Operation *writer = written->getOwner();
  if (auto inner = llvm::dyn_cast<mlir::LoopLikeOpInterface>(writer);
      inner && isHandedOn(inner.getTiedLoopRegionIterArg(written)))
    return {concat("an inner ", writer->getName(),
                   " still carries a tensor that it does not change; canonicalize first"),
            {},
            true};
  mlir::Value whole = wholeOf(operand.get());
  mlir::Operation *loop = operand.getOwner()->getParentOfType<mlir::LoopLikeOpInterface>();
  bool isFromOutside = !loop->isAncestor(whole.getParentRegion()->getParentOp());
  Conflict conflict{concat("the ", writer->getName(), " writes to a tensor",
                           isFromOutside ? " from outside the loop" : ""),
                    {},
                    true,
                    isFromOutside};
  if (mlir::Operation *reader = readerAgainst(operand.getOwner())) {
    conflict.why += reader == writer
                        ? ", and reads its old contents in the next iteration"
                        : concat(", whose old contents ", anOp(reader->getName()), " reads");
    if (std::optional<Span> span = source.span(reader->getLoc()))
      conflict.links.push_back({*span, concat("the ", reader->getName(), " that reads it")});
  } else if (readOnly.contains(whole) && whole.getDefiningOp()) {
    conflict.why += concat(", a read-only ", whole.getDefiningOp()->getName());
  } else if (readOnly.contains(whole)) {
    conflict.why += concat(", an argument that is read-only",
                           crossesFunctions ? "" : " without bufferize_function_boundaries");
  } else if (isFromOutside && loop->hasTrait<mlir::OpTrait::HasParallelRegion>()) {
    conflict.why += ", which the parallel iterations would share";
  }
  conflict.why += isFromOutside ? "; make it write to the loop's own output, or to a tensor.empty"
                                : "; give it a destination of its own";
  return conflict;
}

std::optional<Conflict> Conflicts::at(mlir::Location location) {
  if (!std::exchange(isAnalysed, true))
    analyse();
  if (mlir::OpOperand *operand = outOfPlace.lookup(location))
    return explain(*operand);
  if (mlir::Operation *op = allocating.lookup(location))
    return Conflict{concat("the ", op->getName(),
                           " there needs a buffer of its own; if its size is static, "
                           "bufferization.buffer_loop_hoisting moves that out")};
  return std::nullopt;
}

} // namespace tlsp

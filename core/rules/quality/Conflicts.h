#pragma once

#include "core/rules/RuleContext.h"

#include "mlir/IR/OwningOpRef.h"

namespace tlsp {

/// Why bufferization gave an op a buffer of its own.
struct Conflict {
  /// A clause, with what usually mends it.
  std::string why;
  std::vector<Related> links = {};
  /// Whether the op could not write in place, as opposed to one that always allocates.
  bool isOutOfPlace = false;
  /// Whether the tensor that it could not write to is from outside its loop.
  bool isFromOutside = false;
};

/// A copy of the IR that a step is about to bufferize. Its conflicts are gone once the step has
/// run, and finding them is dear, so the copy is analysed only when it is first asked.
class Conflicts {
public:
  Conflicts(const SourceIndex &source, mlir::Operation *step, mlir::Operation *root);

  /// The conflict behind the allocs and copies that have this location.
  std::optional<Conflict> at(mlir::Location location);

private:
  void analyse();
  /// The op whose read keeps `op`, or one that goes on with its result, from writing in place.
  mlir::Operation *readerAgainst(mlir::Operation *op) const;
  Conflict explain(mlir::OpOperand &outOfPlace) const;

  const SourceIndex &source;
  mlir::OwningOpRef<mlir::Operation *> copy;
  bool crossesFunctions;
  bool isAnalysed = false;
  /// Of the ops in loops.
  llvm::DenseMap<mlir::Location, mlir::OpOperand *> outOfPlace;
  llvm::DenseMap<mlir::Location, mlir::Operation *> allocating;
  /// By the name that the analysis gives a conflict.
  llvm::StringMap<mlir::Operation *> readers;
  llvm::DenseMap<mlir::Operation *, llvm::StringRef> writeConflicts;
  llvm::DenseSet<mlir::Value> readOnly;
};

} // namespace tlsp

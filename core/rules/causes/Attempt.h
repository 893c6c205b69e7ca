#pragma once

#include "core/rules/RuleContext.h"

namespace tlsp {

/// Remembers which handle holds a payload op alone, so that advice can use the author's name.
class HandleNames {
public:
  void afterStep(const RunningStep &step, const StepResult &result);
  /// Such a handle that is in scope at the script op `user`, or null.
  mlir::Value find(mlir::Operation *payload, mlir::Operation *user) const;

private:
  llvm::DenseMap<mlir::Operation *, mlir::Value> handles;
};

/// A step that is about to be applied to one op of its first operand.
struct Attempt {
  const SourceIndex &source;
  const RunningStep &step;
  mlir::Operation *target;
  /// May be null.
  const HandleNames *names = nullptr;

  // The step's attributes.
  bool flag(llvm::StringRef attribute) const;
  std::int64_t integer(llvm::StringRef attribute, std::int64_t otherwise = 0) const;
  llvm::SmallVector<std::int64_t> integers(llvm::StringRef attribute) const;
  llvm::ArrayRef<mlir::Attribute> list(llvm::StringRef attribute) const;

  /// The op of another operand; null unless that holds exactly one.
  mlir::Operation *onlyOpOf(unsigned operand) const;
  /// "%bias", or "the linalg.generic" if no handle holds just that op.
  std::string nameOf(mlir::Operation *payload) const;
};

/// Says what is in the way, and what usually mends it; empty if it finds nothing.
using Explain = std::string (*)(const Attempt &);

/// "it takes only a and b", unless the target is one of those.
std::string whyNotOneOf(const Attempt &attempt, llvm::ArrayRef<std::string> names,
                        llvm::StringRef advice = "");
/// For a step that works on tensors only.
std::string whyNotOnTensors(const Attempt &attempt);
/// For an attribute that names one of the target's loops.
std::string whyNoSuchDimension(const Attempt &attempt);

/// The largest that a dimension of a tensor or memref can be, if that is a constant.
std::optional<std::int64_t> upperBoundOf(mlir::Value shaped, std::int64_t dimension);

} // namespace tlsp

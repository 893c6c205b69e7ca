#pragma once

#include "core/lifetime/Handles.h"

namespace tlsp::lifetime {

/// Some ops, described by an argument of a named sequence.
struct RelativeOps {
  enum class Relation : std::uint8_t { Same, Part, FoundInside, MadeInside, MadeBeside, Parent };
  unsigned argument = 0;
  Relation relation = Relation::Same;
  OpClass opClass;
  bool operator==(const RelativeOps &) const = default;
};

/// What a call of a named sequence does to its caller's handles. Its size is bounded, so that a
/// call costs little however many calls lie below it.
struct Summary {
  struct Consumption {
    RelativeOps ops;
    mlir::OpOperand *operand = nullptr;
    /// The calls between the sequence and the consumer, outermost first.
    llvm::SmallVector<mlir::Operation *, 1> calls;
  };
  /// The ops that existed before the call and that it consumes.
  std::vector<Consumption> consumptions;
  std::vector<llvm::SmallVector<RelativeOps, 1>> results;
  /// How many steps it takes to walk the body.
  std::size_t cost = 0;
};

/// Builds the summary of a sequence while its body is walked.
class SummaryBuilder {
public:
  void addArgument(const Contents &contents);
  void addConsumption(const Contents &consumed, mlir::OpOperand &operand,
                      llvm::ArrayRef<mlir::Operation *> calls);
  Summary finish(llvm::ArrayRef<Contents> results, std::size_t cost);

private:
  std::optional<RelativeOps> describe(const AbstractOp *op) const;

  std::vector<const AbstractOp *> arguments;
  Summary summary;
};

/// The ops that a description stands for in one call.
Contents instantiate(const RelativeOps &ops, llvm::ArrayRef<Contents> arguments, Handles &handles);

} // namespace tlsp::lifetime

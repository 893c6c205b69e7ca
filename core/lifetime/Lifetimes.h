#pragma once

#include "core/ir/Invalidation.h"
#include "core/ir/Program.h"
#include "core/trace/HandleFacts.h"

#include "llvm/ADT/MapVector.h"

namespace tlsp {

/// One step on the way from a stale handle to the consumed one.
struct HandleLink {
  enum class Kind : std::uint8_t { Same, Part, Inside, InPlaceOf, Parent };
  /// `handle`, by its definition, stands in this relation to `other`.
  Kind kind = Kind::Same;
  mlir::Value handle;
  mlir::Value other;
};

struct StaticStaleUse {
  Invalidation invalidation;
  std::vector<HandleLink> links = {};
  /// The `foreach` in whose previous iteration the handle died; else null.
  mlir::Operation *loop = nullptr;
  /// The call whose operands make the use stale, if it is not so for every call.
  mlir::Operation *call = nullptr;
  /// A live handle to what the consumer returned in place of the stale one; may be null.
  mlir::Value replacement = {};
  /// How to find such ops again.
  struct Rematch {
    /// A live handle to look in.
    mlir::Value scope;
    /// The `structured.match` that made the handle.
    mlir::Operation *match = nullptr;
  };
  std::optional<Rematch> rematch = {};
};

/// What the static analysis found in all the scripts of a program.
struct Lifetimes {
  std::vector<HandleFacts> handles;
  llvm::MapVector<mlir::OpOperand *, StaticStaleUse> staleUses;
  /// Consumed operands that list an op twice unless they are empty, with the op that repeats it.
  llvm::MapVector<mlir::OpOperand *, mlir::Operation *> repeatedOperands;
};

Lifetimes analyseLifetimes(const Program &program);

} // namespace tlsp

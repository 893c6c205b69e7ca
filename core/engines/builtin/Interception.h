#pragma once

#include "core/engines/StepObserver.h"

#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"

namespace tlsp {

/// One call of a transform op's `apply`, which has not happened yet.
class PendingApply {
public:
  /// What the rewriter tells while the op runs.
  struct Events {
    llvm::function_ref<void(mlir::Operation *)> erased;
    /// An op is about to be replaced, and `find` gives what a handle would follow, or null.
    llvm::function_ref<void(mlir::Operation *, llvm::function_ref<mlir::Operation *()> find)>
        replacing;
    /// No fit replacement was found for an op that `handle` holds.
    llvm::function_ref<void(mlir::Value handle, mlir::Operation *replaced, mlir::ValueRange with)>
        replacementNotFound;
    /// A rewrite gave up. The callback words its reason.
    llvm::function_ref<void(mlir::Location, llvm::function_ref<void(mlir::Diagnostic &)>)>
        matchFailed;
  };
  struct Applied {
    /// With tracking failures merged in, as the interpreter would do next.
    mlir::DiagnosedSilenceableFailure status;
    bool failedByTracking;
  };

  virtual Applied apply(Events events) = 0;
  /// For an op that changes nothing.
  virtual mlir::DiagnosedSilenceableFailure applyUnwatched() = 0;
  /// What the op set a result to. The interpreter maps that only after the hook returns.
  virtual Payload result(unsigned number) const = 0;

protected:
  ~PendingApply() = default;
};

class InterpreterHooks {
public:
  /// Called in place of the op's `apply`.
  virtual mlir::DiagnosedSilenceableFailure
  step(mlir::Operation *op, mlir::transform::TransformState &state, PendingApply &pending) = 0;
  /// The interpreter reads the payload of consumed operands before it calls `apply`. If this says
  /// that one of them is unsafe to read, the op is made to look as if it consumed nothing.
  virtual bool hasUnsafeOperand(mlir::Operation *op) = 0;

protected:
  ~InterpreterHooks() = default;
};

/// Routes every transform op of the context through `hooks`, for as long as this lives.
/// The interpreter has no callback for its steps, so this swaps entries of its interface tables.
class Interception {
public:
  Interception(mlir::MLIRContext &context, InterpreterHooks &hooks);
  ~Interception();
  Interception(const Interception &) = delete;
  Interception &operator=(const Interception &) = delete;
};

/// What the interpreter maps a handle to; empty if it has forgotten the handle.
Payload mappedPayload(const mlir::transform::TransformState &state, mlir::Value handle);
/// Whether the interpreter has an op handle in its scope, be it empty.
bool isMapped(const mlir::transform::TransformState &state, mlir::Value handle);

} // namespace tlsp

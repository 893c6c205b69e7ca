#pragma once

#include "core/run/Interception.h"
#include "core/run/TraceRecorder.h"

#include <chrono>

namespace tlsp {

/// A running step, with all that the run keeps for it.
struct Frame : RunningStep {
  Frame *above = nullptr;
  StepDraft draft;
  StepResult result;
  llvm::SmallVector<mlir::OpOperand *> consumed;
  NameTally added;
  NameTally removed;

  /// How many blocks have started under it.
  std::uint32_t blocks = 0;
  bool inheritsFailure = false;
  /// The time that went into watching its children.
  std::chrono::steady_clock::duration overhead{};
  /// Of a matching op: the matcher being tried, on what, and the action that is due.
  mlir::Operation *tryingMatcher = nullptr;
  mlir::Operation *candidate = nullptr;
  mlir::Operation *rejectedBy = nullptr;
  mlir::StringAttr dueAction;
  /// Of `alternatives`: how many trial copies there were before it.
  std::size_t outerTrials = 0;
};

/// `foreach_match` or `collect_matching` enters `body`, which is a matcher's or an action's.
void startCallee(Frame &matching, mlir::Block *body, const mlir::transform::TransformState &state);
void noteVerdict(Frame &matching, mlir::Operation *matcher, bool accepted);

/// As opposed to through the steps inside it.
bool mayChangePayloadItself(mlir::Operation *op);
bool printsScript(const Frame &frame, const mlir::transform::TransformState &state);

} // namespace tlsp

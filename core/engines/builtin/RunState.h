#pragma once

#include "core/engines/builtin/HandleTracker.h"
#include "core/engines/builtin/Interception.h"
#include "core/engines/builtin/Run.h"
#include "core/engines/builtin/TraceRecorder.h"
#include "core/ir/Diagnostics.h"

#include "llvm/ADT/MapVector.h"

#include <chrono>

namespace tlsp {

/// A running step, with all that the run keeps for it.
struct Frame : RunningStep {
  Frame *above = nullptr;
  StepDraft draft;
  StepResult result;
  llvm::SmallVector<mlir::OpOperand *> consumed;
  OpCounts added;
  OpCounts removed;

  /// How many blocks have started under it.
  std::uint32_t blocks = 0;
  bool inheritsFailure = false;
  /// The time that it took, and beside that the time that went into watching its children.
  std::chrono::steady_clock::duration own{};
  std::chrono::steady_clock::duration overhead{};
  /// Of a matching op: the matcher being tried, on what, and the action that is due.
  mlir::Operation *tryingMatcher = nullptr;
  mlir::Operation *candidate = nullptr;
  mlir::Operation *rejectedBy = nullptr;
  mlir::StringAttr dueAction;
  /// By the first statement of a matcher that has rejected an op for its kind: how many more it
  /// has rejected so.
  llvm::MapVector<mlir::Operation *, std::size_t> skippedAttempts;
  /// Of `alternatives`: how many trial copies there were before it.
  std::size_t outerTrials = 0;
};

/// What the parts of a run share.
struct RunState {
  RunState(const Program &program, Run &run)
      : program(program), source(program.source), table(run.table), options(run.options),
        handles(source, table, program.inputs.runLine.expensiveChecks),
        trace(source, table, options.onStep), capture(program.context, source) {}

  /// What MLIR has said since the last call. It goes into the result too.
  std::vector<MlirDiagnostic> takeDiagnostics();
  void define(const Frame &frame, mlir::Value handle, const Payload &payload);
  /// Leaves out pointers that may not be read: some ops return ones that they have erased.
  Payload readable(Payload payload) const;
  /// Only the first cause counts.
  void endWith(RunStatus status, mlir::Operation *op, std::string reason);
  /// Ends the run on a check of ours. Returns false.
  bool halt(Frame &frame, RunStatus status, mlir::Operation *op, const std::string &reason);
  /// Of the steps that were under way when the run halted.
  StepOutcome outcomeOfHalt() const;

  const Program &program;
  const SourceIndex &source;
  PayloadTable &table;
  const RunOptions &options;
  HandleTracker handles;
  TraceRecorder trace;
  DiagnosticCapture capture;
  RunResult result;
  /// Whether the run is over, and the interpreter is only returning.
  bool halted = false;
  /// Whether it ended on a check of ours, so that the interpreter might have said more.
  bool cutShort = false;
  /// Whether that check kept a step from crashing.
  bool avertedCrash = false;
  /// Whether a step has taken the script for payload, and so depends on the statements after it.
  bool sawScript = false;
  /// For the handles of the entry point.
  llvm::DenseMap<mlir::Value, HandleTracker::Identities> asDefined;
};

// Admission.cpp: whether a step may run.
bool admit(RunState &run, Frame &frame, const mlir::transform::TransformState &state);
void checkTerminator(RunState &run, Frame &frame, mlir::Operation *terminator,
                     const mlir::transform::TransformState &state);

// Execution.cpp: applies the op, and records what it did.
mlir::DiagnosedSilenceableFailure
execute(RunState &run, Frame &frame, mlir::transform::TransformState &state, PendingApply &pending);

// Nesting.cpp: a step's place under its parent.
void enterParent(RunState &run, Frame &frame, const mlir::transform::TransformState &state);
void leaveParent(RunState &run, Frame &frame);
/// Whether `op` starts a matcher of `parent` and will only repeat that the candidate is of the
/// wrong kind. If so the attempt is counted, and need not be watched.
bool skipsAttempt(RunState &run, Frame &parent, mlir::Operation *op,
                  const mlir::transform::TransformState &state);
/// The terminator that directly follows the op, or null.
mlir::Operation *terminatorAfter(mlir::Operation *op);
/// Fills in what will become of a failure that starts at `step`.
void predictEffect(const RunningStep &step, Failure &failure);

} // namespace tlsp

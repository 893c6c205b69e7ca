#pragma once

#include "core/ir/Program.h"
#include "core/run/PayloadTable.h"

#include <functional>

namespace tlsp {

/// The run is between two statements of the entry point, and will go on.
struct Pause {
  mlir::Operation *last = nullptr;
  StepId lastStep = kNoStep;
  /// Whether a handle of the entry point holds just what it was given, and something. If so,
  /// whether it has a later use has made no difference yet.
  llvm::function_ref<bool(mlir::Value)> isAsDefined;
};

/// They may be changed during a pause.
struct RunOptions {
  /// Step ids start after this.
  StepId base = kNoStep;
  std::vector<StepObserver *> observers = {};
  /// Gets each step as it ends; null for no trace.
  std::function<void(Step)> onStep = {};
  /// Whether a script op has an error already; the run stops at it.
  std::function<bool(mlir::Operation *)> hasError = {};
  /// What was printed since the last call.
  std::function<std::string()> takeOutput = {};
  std::function<void(const Pause &)> onPause = {};
};

struct RunResult {
  RunSummary summary;
  /// All that MLIR said, in order.
  std::vector<MlirDiagnostic> diagnostics;
  /// Whether the run ended on a check of ours, so that the interpreter might have said more.
  bool cutShort = false;
};

/// Executes the program's entries on `root` with upstream's interpreter, and watches every step.
/// It does not verify the payload, or call `StepObserver::afterRun`.
RunResult runScript(const Program &program, mlir::Operation *root, PayloadTable &table,
                    const RunOptions &options);

} // namespace tlsp

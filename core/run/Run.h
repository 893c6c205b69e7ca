#pragma once

#include "core/ir/Program.h"
#include "core/run/PayloadTable.h"

#include <functional>

namespace tlsp {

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

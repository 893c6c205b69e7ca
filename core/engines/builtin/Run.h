#pragma once

#include "core/engines/builtin/PayloadPrinter.h"
#include "core/ir/Program.h"

#include <functional>

namespace tlsp {

/// The run is before a statement of the entry point, and will go on.
struct Pause {
  /// Null before the first, when the interpreter has not seen the script yet.
  mlir::Operation *last = nullptr;
  StepId lastStep = kNoStep;
  /// Whether a handle of the entry point holds just what it was given, and something. If so,
  /// whether it has a later use has made no difference yet.
  llvm::function_ref<bool(mlir::Value)> isAsDefined;
  /// Moves the places in the text that the run has noted.
  llvm::function_ref<void(std::span<const TextMove>)> follow;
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
  /// Whether the time limit counts their work as well as the script's.
  bool timesObservers = false;
};

/// One pass of upstream's interpreter over a program's entries, in which every step is watched.
class Run {
public:
  /// Runs the passes that come before the script.
  explicit Run(const Program &program);

  /// It does not verify the payload, or call `StepObserver::afterRun`.
  RunResult execute();

  /// Set if it cannot be executed.
  std::optional<RunResult> refusal;

  const Program &program;
  /// The op that the script is applied to.
  mlir::Operation *const root;
  PayloadTable table;
  PayloadPrinter printer;
  RunOptions options;
};

} // namespace tlsp

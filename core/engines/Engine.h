#pragma once

#include "core/engines/StepObserver.h"
#include "core/ir/Program.h"
#include "core/trace/RunRequest.h"

namespace tlsp {

/// The rules, as a run sees them.
class RunChecks {
public:
  /// Whether a script op has a certain error already; the run stops at it.
  virtual bool stopsRun(mlir::Operation *op) const = 0;
  /// For a failure that no observer can word. It is dropped if its statement has an error already.
  virtual void report(Finding finding) = 0;
  /// Called once, when the run starts.
  virtual std::vector<StepObserver *> watchRun() = 0;
  /// The engine has replaced the statements at `oldText` by the ops for which `isNew` holds, none
  /// of which has run. Returns whether the findings so far hold for the new script too.
  virtual bool scriptEdited(Range oldText, llvm::function_ref<bool(mlir::Operation *)> isNew) = 0;

protected:
  ~RunChecks() = default;
};

/// A way to run a script on its payload. All that it gives back is plain data.
class Engine {
public:
  virtual ~Engine() = default;

  /// Why a run cannot start; no value if it can.
  virtual std::optional<RunSummary> whyNotRunnable(const Program &program) const = 0;
  /// Runs to the end, or to the step that is to be rendered. `checks` is null for a rendering.
  virtual RunResult run(Program &program, RunRequest request, RunChecks *checks) = 0;
};

} // namespace tlsp

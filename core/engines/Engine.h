#pragma once

#include "core/engines/StepObserver.h"
#include "core/ir/Program.h"
#include "core/trace/RunRequest.h"
#include "core/trace/TextMove.h"

namespace tlsp {

/// How the scripts have changed under a run that was paused.
struct ScriptEdit {
  std::vector<TextMove> moves;
  /// The old text of the statements that were swapped for new ones. None of them has run.
  std::vector<Span> replaced;
  /// Whether a statement that has run lies on another line now.
  bool renumbersLines = false;
  std::function<bool(mlir::Operation *)> isNew = {};
};

/// The rules, as a run sees them.
class RunChecks {
public:
  /// Whether a script op has a certain error already; the run stops at it.
  virtual bool stopsRun(mlir::Operation *op) const = 0;
  /// For a failure that no observer can word. It is dropped if its statement has an error already.
  virtual void report(Finding finding) = 0;
  /// Called once, when the run starts.
  virtual std::vector<StepObserver *> watchRun() = 0;
  /// Returns whether the findings so far hold for the new scripts too.
  virtual bool scriptEdited(const ScriptEdit &edit) = 0;

protected:
  ~RunChecks() = default;
};

/// A way to run a script on its payload. All that it gives back is plain data.
class Engine {
public:
  virtual ~Engine() = default;

  /// Why a run cannot start; no value if it can.
  virtual std::optional<RunSummary> whyNotRunnable(const Program &program) const = 0;
  /// Runs to the end, or to the step that is to be rendered. `checks` is null for that alone.
  virtual RunResult run(Program &program, RunRequest request, RunChecks *checks) = 0;
};

} // namespace tlsp

#pragma once

#include "core/engines/builtin/CheckpointHost.h"
#include "core/engines/builtin/Run.h"

#include <chrono>

namespace tlsp {

/// Sends a run's steps, and leaves checkpoints of it where the job's plan asks for them: before the
/// statement that is being edited, and before the last.
class Checkpointer {
public:
  /// Called in a job that starts from a checkpoint, once `request` is that job's and the program
  /// has the edited statements. See `RunChecks::scriptEdited`.
  using Resumed = std::function<bool(Range, llvm::function_ref<bool(mlir::Operation *)>)>;

  Checkpointer(CheckpointHost &host, Program &program, Run &run, RunRequest &request,
               Resumed resumed);

private:
  Range tailAfter(mlir::Operation *last) const;
  void considerCheckpoint(const Pause &pause);
  bool resume(const Pause &pause, const RunRequest &asked);

  CheckpointHost &host;
  Program &program;
  Run &run;
  RunRequest &request;
  Resumed resumed;
  std::chrono::steady_clock::time_point lastSaved = std::chrono::steady_clock::now();
  /// A job that starts from a checkpoint has to send these again.
  std::vector<Step> stepsSent;
};

} // namespace tlsp

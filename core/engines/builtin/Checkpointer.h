#pragma once

#include "core/engines/builtin/CheckpointHost.h"
#include "core/engines/builtin/ScriptSwap.h"

#include <ctime>

namespace tlsp {

/// Sends a run's steps, and leaves checkpoints of it where they save enough work: before the first
/// statement, before the first that the author's edits bear on, and before the last.
class Checkpointer {
public:
  /// Called in a job that starts from a checkpoint, once `request` is that job's and the program
  /// has the edited scripts. Returns whether the run can go on.
  using Resumed = std::function<bool(const ScriptEdit &)>;

  Checkpointer(CheckpointHost &host, Program &program, Run &run, RunRequest &request,
               Resumed resumed);

private:
  void findFocus();
  bool isDue(const Pause &pause) const;
  void leaveCheckpoint(const Pause &pause);
  bool resume(const Pause &pause, llvm::ArrayRef<UnreachedText> unreached,
              std::vector<TextMove> moves);

  CheckpointHost &host;
  Program &program;
  Run &run;
  RunRequest &request;
  Resumed resumed;
  mlir::Operation *focus = nullptr;
  /// In the processor time of this process.
  std::clock_t lastSaved = std::clock();
  /// A job that starts from a checkpoint has to send these again.
  std::vector<Step> stepsSent;
};

} // namespace tlsp

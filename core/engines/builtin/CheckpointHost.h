#pragma once

#include "core/engines/EngineHost.h"
#include "core/trace/RunRequest.h"
#include "core/trace/SoundPayload.h"

#include <functional>

namespace tlsp {

/// What a job needs to start from a checkpoint, or to leave some.
struct CheckpointPlan {
  /// Lets it read the edited scripts alone.
  SoundPayload payload;
  /// Where the author is editing.
  std::optional<Offset> focus;
  /// Less work than this is not worth a checkpoint.
  std::uint32_t leastMilliseconds = 0;
};

struct CheckpointPlace {
  /// The text that may change: from the end of the last executed statement to the entry point's
  /// closing brace.
  Range tail;
  StepId lastStep = kNoStep;
};

/// A checkpoint is a fork of a run, paused between two statements of the entry point. A later job
/// can start from it if the text has changed only in the statements that are still to run.
class CheckpointHost : public EngineHost {
public:
  /// Null if the job neither starts from a checkpoint nor is to leave any.
  virtual const CheckpointPlan *checkpointPlan() const = 0;
  /// Like `fork`, this returns more than once: with no value in this job, and with its request in
  /// each job that starts from the checkpoint. There the inputs and the plan are that job's, and it
  /// must call `decideResume`. The checkpoint calls `prepareToRender` once, before it forks the
  /// first job that is to print, so that all such jobs inherit its work.
  virtual std::optional<RunRequest> leaveCheckpoint(CheckpointPlace place,
                                                    std::function<void()> prepareToRender) = 0;
  /// If it cannot go on, the job ends, and the front starts it afresh.
  virtual void decideResume(bool canGoOn) = 0;

protected:
  ~CheckpointHost() = default;
};

} // namespace tlsp

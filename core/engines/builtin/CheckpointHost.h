#pragma once

#include "core/engines/EngineHost.h"
#include "core/engines/builtin/CheckpointPlace.h"
#include "core/trace/RunRequest.h"
#include "core/trace/SoundPayload.h"

#include <functional>

namespace tlsp {

/// What a job needs to start from a checkpoint, or to leave some.
struct CheckpointPlan {
  /// Lets it read the edited scripts alone.
  SoundPayload payload;
  /// Where the author is editing.
  std::optional<Span> focus;
  /// Less work than this is not worth a checkpoint.
  std::uint32_t leastMilliseconds = 0;
};

/// A checkpoint is a fork of a run, paused before a statement of the entry point. A later job
/// can start from it if the text has changed only where the run has not been yet.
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

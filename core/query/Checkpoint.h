#pragma once

#include "core/ir/SoundPayload.h"
#include "core/run/Trace.h"

/// A checkpoint is a fork of a run, paused between two statements of the entry point. A later job
/// can start from it if the text has changed only in the statements that are still to run.
namespace tlsp {

/// What a job needs to start from a checkpoint, or to leave some.
struct CheckpointPlan {
  /// Lets it read the edited scripts alone.
  SoundPayload payload;
  /// Where the author is editing.
  std::optional<Offset> focus;
};

struct CheckpointPlace {
  /// The text that may change: from the end of the last executed statement to the entry point's
  /// closing brace.
  Range tail;
  StepId lastStep = kNoStep;
};

} // namespace tlsp

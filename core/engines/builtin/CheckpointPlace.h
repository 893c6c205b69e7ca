#pragma once

#include "core/project/Inputs.h"
#include "core/trace/TextMove.h"
#include "core/trace/Trace.h"

namespace tlsp {

/// Where a run was paused.
struct CheckpointPlace {
  Range section;
  /// The text that may change, in order: sequences that the run has not used, and the entry
  /// point from the end of the last executed statement to its closing brace.
  std::vector<Span> unreached;
  StepId lastStep = kNoStep;
  /// Whether the payload before the script can still be printed for an editor.
  bool hasOriginal = false;

  /// How the text that the run was started on has become that of `now`, with the section at
  /// `sectionNow`. No value unless each file has changed within one of `unreached` at most.
  std::optional<std::vector<TextMove>> findMoves(const Inputs &before, const Inputs &now,
                                                 Range sectionNow) const;
};

} // namespace tlsp

#pragma once

#include "core/engines/builtin/CheckpointHost.h"
#include "core/jobs/FileDescriptor.h"
#include "core/project/Project.h"
#include "core/trace/RunRequest.h"

#include <list>

namespace tlsp {

/// The front's end of a checkpoint. Its process ends when `control` closes.
struct Checkpoint {
  FileDescriptor control;
  CheckpointPlace place;
  /// What the process has allocated since the warm process forked.
  std::uint64_t bytes = 0;
  /// The payload before the script, once a job has printed it. The process no longer has it.
  std::shared_ptr<const RenderedPayload> original = {};
};

/// The checkpoints that are alive. The least recently used go when there are too many or they
/// take too much memory.
class Checkpoints {
public:
  /// No value if runs of this section cannot use checkpoints.
  std::optional<CheckpointPlan> plan(const Project &project, std::size_t section) const;
  /// The latest one that fits this text and lies before the step; null if there is none.
  std::shared_ptr<Checkpoint> find(const Project &project, std::size_t section, StepId before);
  void add(const Project &project, std::size_t section, Checkpoint checkpoint);
  void forget(const std::string &path);

private:
  struct Entry {
    std::shared_ptr<Checkpoint> checkpoint;
    Inputs inputs;
    std::size_t section;
    Range range;
    /// Whether only closing braces follow the tail, so that an edit moves nothing that matters.
    bool endsSection;

    bool fits(const Project &project, std::size_t wanted) const;
  };
  /// Most recently used first.
  std::list<Entry> entries;
};

} // namespace tlsp

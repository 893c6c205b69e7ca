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

  /// Whether a job that starts from it can still give this.
  bool canRender(const RenderRequest &request) const {
    return request.style == RenderStyle::Editor &&
           (place.hasOriginal || !request.needsOriginal()) &&
           (request.step == kNoStep || place.lastStep < request.step);
  }
};

/// The checkpoints that are alive. The least recently used go when there are too many or they
/// take too much memory.
class Checkpoints {
public:
  /// No value if runs of this section cannot use checkpoints.
  std::optional<CheckpointPlan> plan(const Project &project, std::size_t section) const;
  /// Those that fit this text, the furthest first. `plan` is that of the section.
  std::vector<std::shared_ptr<Checkpoint>> find(const Project &project, std::size_t section,
                                                const CheckpointPlan &plan);
  void add(const Project &project, std::size_t section, const CheckpointPlan &plan,
           Checkpoint checkpoint);
  void forget(const std::string &path);

private:
  struct Entry {
    std::shared_ptr<Checkpoint> checkpoint;
    Inputs inputs;
    std::size_t section;
    /// Where the payload's ops lie in the main file.
    std::vector<Range> payloadOps;

    bool fits(const Project &project, const CheckpointPlan &plan) const;
  };
  /// Most recently used first.
  std::list<Entry> entries;
};

} // namespace tlsp

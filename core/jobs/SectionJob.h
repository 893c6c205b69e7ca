#pragma once

#include "core/jobs/Checkpoints.h"
#include "core/jobs/JobPool.h"
#include "core/jobs/JobRunner.h"

namespace tlsp {

/// The analysis of one section with one payload. If its run meets a payload that may be invalid,
/// a second job looks for the step that made it so.
class SectionJob {
public:
  /// `done` gets an error only for a fault of the tool. `pool` and `project` outlive this.
  SectionJob(JobPool &pool, const Project &project, RunRequest request,
             std::function<void(std::optional<JobError>)> done)
      : request(request), pool(pool), project(project), done(std::move(done)) {}

  /// `job.done` is left to this.
  void start(JobPool::Request job);

  const RunRequest request;
  SectionAnalysis section;
  std::vector<Finding> findings;
  std::vector<Checkpoint> checkpoints;
  DriverFacts learned;

  /// As in `StaticResult`.
  std::optional<bool> soundPayloadHasOps;

private:
  void finish(std::optional<JobError> fault = {});
  void collect(JobOutput &output);
  void startBlame(std::optional<FailedStep> failed);
  void blame(Finding culprit, const std::optional<FailedStep> &failed);

  JobPool &pool;
  const Project &project;
  std::function<void(std::optional<JobError>)> done;
  std::shared_ptr<const std::string> inputs;
  /// What to report if no step can be blamed for an invalid payload.
  std::optional<Finding> unblamed;
  Task analysing;
  Task blaming;
};

} // namespace tlsp

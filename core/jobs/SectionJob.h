#pragma once

#include "core/jobs/Checkpoints.h"
#include "core/jobs/JobPool.h"
#include "core/jobs/JobRunner.h"
#include "core/jobs/UnchangedSections.h"

namespace tlsp {

/// The analysis of one section with one payload. If its run meets a payload that may be invalid,
/// a second job looks for the step that made it so.
class SectionJob : public SectionResult {
public:
  /// `done` gets an error only for a fault of the tool. `pool` and `project` outlive this.
  SectionJob(JobPool &pool, const Project &project, SectionQuery query,
             std::optional<CheckpointPlan> plan, std::function<void(std::optional<JobError>)> done)
      : query(std::move(query)), plan(std::move(plan)), pool(pool), project(project),
        done(std::move(done)) {}

  /// It fills in the rest of `request`.
  void start(JobPool::Request request);

  SectionQuery query;
  const std::optional<CheckpointPlan> plan;
  std::shared_ptr<const Rendering> rendering;
  /// Whether the job ended by a crash or a limit, which may not happen again.
  bool died = false;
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
  JobPool::Request job;
  /// What to report if no step can be blamed for an invalid payload.
  std::optional<Finding> unblamed;
  Task analysing;
  Task blaming;
};

} // namespace tlsp

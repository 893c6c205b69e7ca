#pragma once

#include "server/lsp/Connection.h"
#include "server/lsp/Scheduler.h"

#include <deque>

namespace tlsp::lsp {

/// Gets the payload printed, by a job unless the run has printed it already.
class Renderings {
public:
  using Callback = std::function<void(JobResult<RunResult>)>;

  explicit Renderings(JobRunner &jobs) : jobs(jobs) {}

  /// It may call back at once. Cancelling the request kills the job.
  void get(const Request &request, const Outcome &outcome, const RenderRequest &query,
           Callback done);

private:
  void remember(const std::shared_ptr<const Project> &project, Rendering rendering);

  JobRunner &jobs;
  /// What a driver last gave for one project, so that going back to a step starts no process.
  std::weak_ptr<const Project> shownProject;
  std::deque<Rendering> shown;
};

} // namespace tlsp::lsp

#pragma once

#include "core/jobs/JobRunner.h"
#include "server/lsp/Connection.h"

namespace tlsp::lsp {

/// Gets the payload printed. Which step a preview means is known only after the run, but can be
/// guessed before it, so that the two jobs work at the same time.
class Renderings {
public:
  using Callback = std::function<void(JobResult<RunResult>)>;

  explicit Renderings(JobRunner &jobs) : jobs(jobs) {}

  /// Starts a job that `get` will probably want, and ends the one of the last guess.
  void guess(const std::shared_ptr<const Project> &project, const RenderRequest &query);
  void dropGuess() { guessed = nullptr; }
  /// It may call back at once. Cancelling the request kills the job.
  void get(const Request &request, const std::shared_ptr<const Project> &project,
           const RenderRequest &query, Callback done);

private:
  struct Pending {
    std::shared_ptr<const Project> project;
    RenderRequest query;
    Task job = {};
    std::optional<JobResult<RunResult>> result = {};
    Callback done = {};
  };

  JobRunner &jobs;
  std::shared_ptr<Pending> guessed;
};

} // namespace tlsp::lsp

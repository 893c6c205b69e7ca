#pragma once

#include "core/jobs/JobRunner.h"
#include "server/lsp/Connection.h"

#include <deque>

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

  const RunResult *findShown(const std::shared_ptr<const Project> &project,
                             const RenderRequest &query) const;
  void remember(const std::shared_ptr<const Project> &project, const RenderRequest &query,
                const RunResult &rendering);

  JobRunner &jobs;
  std::shared_ptr<Pending> guessed;
  /// What a driver last gave for one project, so that going back to a step starts no process.
  std::weak_ptr<const Project> shownProject;
  std::deque<std::pair<RenderRequest, RunResult>> shown;
};

} // namespace tlsp::lsp

#pragma once

#include "core/jobs/JobRunner.h"
#include "server/lsp/Connection.h"

namespace tlsp::lsp {

/// Makes the tables of matchers when they are first asked for, and keeps the last ones.
class Matchers {
public:
  using Callback = std::function<void(const MatcherTables &)>;

  Matchers(EventLoop &loop, JobRunner &jobs) : loop(loop), jobs(jobs) {}

  /// `analysis` has the trace of the project's run. It may call back at once. Cancelling the
  /// request kills the job.
  void with(const Request &request, const std::shared_ptr<const Project> &project,
            const Analysis &analysis, Callback callback);

private:
  EventLoop &loop;

  JobRunner &jobs;
  std::weak_ptr<const Project> keptProject;
  MatcherTables kept;
};

} // namespace tlsp::lsp

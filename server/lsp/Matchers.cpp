#include "server/lsp/Matchers.h"

#include "core/ide/hover/MatcherHover.h"
#include "core/jobs/Awaiting.h"

namespace tlsp::lsp {

static Async<MatcherTables> tabulate(JobRunner &jobs, std::shared_ptr<const Project> project,
                                     std::vector<MatchersQuery> queries) {
  MatcherTables all;
  for (const MatchersQuery &query : queries) {
    JobResult<MatcherTables> result = co_await CallbackAwaiter<JobResult<MatcherTables>>(
        [&](auto done) { return jobs.ask(project, query, std::move(done)); });
    auto *found = std::get_if<MatcherTables>(&result);
    if (!found || !found->obstacle.empty())
      all.obstacle = found ? found->obstacle : std::get<JobError>(result).message;
    if (found)
      std::ranges::move(found->tables, std::back_inserter(all.tables));
  }
  co_return all;
}

void Matchers::with(const Request &request, const std::shared_ptr<const Project> &project,
                    const Analysis &analysis, Callback callback) {
  if (keptProject.lock() == project)
    return callback(kept);
  request.keep(whenDone<MatcherTables>(
      loop, tabulate(jobs, project, matchersQueries(analysis)),
      [this, request, project, callback = std::move(callback)](MatcherTables tables) {
        keptProject = project;
        kept = std::move(tables);
        request.guard([&] { callback(kept); });
      }));
}

} // namespace tlsp::lsp

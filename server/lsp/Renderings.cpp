#include "server/lsp/Renderings.h"

namespace tlsp::lsp {

void Renderings::guess(const std::shared_ptr<const Project> &project, const RenderRequest &query) {
  if (guessed && guessed->project == project && guessed->query == query)
    return;
  guessed = std::make_shared<Pending>(Pending{project, query});
  guessed->job =
      jobs.render(project, query, [pending = guessed.get()](JobResult<RunResult> result) {
        // Replying drops what owns the callback.
        if (Callback done = std::exchange(pending->done, {}))
          done(std::move(result));
        else
          pending->result = std::move(result);
      });
}

void Renderings::get(const Request &request, const std::shared_ptr<const Project> &project,
                     const RenderRequest &query, Callback done) {
  guess(project, query);
  std::shared_ptr<Pending> pending = std::exchange(guessed, nullptr);
  if (pending->result)
    return done(std::move(*pending->result));
  pending->done = [request, done = std::move(done)](JobResult<RunResult> result) {
    request.guard([&] { done(std::move(result)); });
  };
  request.keep(pending);
}

} // namespace tlsp::lsp

#include "server/lsp/Renderings.h"

#include <algorithm>

namespace tlsp::lsp {

const RunResult *Renderings::findShown(const std::shared_ptr<const Project> &project,
                                       const RenderRequest &query) const {
  auto found = std::ranges::find(shown, query, &std::pair<RenderRequest, RunResult>::first);
  return shownProject.lock() == project && found != shown.end() ? &found->second : nullptr;
}

void Renderings::remember(const std::shared_ptr<const Project> &project, const RenderRequest &query,
                          const RunResult &rendering) {
  constexpr std::size_t kMostBytes = 64U << 20U;
  if (shownProject.lock() != project)
    shown.clear();
  shownProject = project;
  shown.emplace_front(query, rendering);
  std::size_t bytes = 0;
  std::erase_if(shown, [&](const auto &entry) {
    for (const RenderedPayload *part :
         {&entry.second.original, &entry.second.before, &entry.second.after})
      bytes += part->text.size() + part->ops.size() * sizeof(RenderedOp);
    return bytes > kMostBytes;
  });
}

void Renderings::guess(const std::shared_ptr<const Project> &project, const RenderRequest &query) {
  if (findShown(project, query) ||
      (guessed && guessed->project == project && guessed->query == query))
    return;
  guessed = std::make_shared<Pending>(Pending{project, query});
  guessed->job =
      jobs.render(project, query, [this, pending = guessed.get()](JobResult<RunResult> result) {
        if (const auto *rendering = std::get_if<RunResult>(&result);
            rendering && pending->project->inputs.driver)
          remember(pending->project, pending->query, *rendering);

        // Replying drops what owns the callback.
        if (Callback done = std::exchange(pending->done, {}))
          done(std::move(result));
        else
          pending->result = std::move(result);
      });
}

void Renderings::get(const Request &request, const std::shared_ptr<const Project> &project,
                     const RenderRequest &query, Callback done) {
  if (const RunResult *rendering = findShown(project, query))
    return done(*rendering);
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

#include "server/lsp/Renderings.h"

#include <algorithm>

namespace tlsp::lsp {

void Renderings::remember(const std::shared_ptr<const Project> &project, Rendering rendering) {
  constexpr std::size_t kMostBytes = 64U << 20U;
  if (shownProject.lock() != project)
    shown.clear();
  shownProject = project;
  shown.push_front(std::move(rendering));
  std::size_t bytes = 0;
  std::erase_if(shown, [&](const Rendering &entry) {
    for (const RenderedPayload *part :
         {&entry.result.original, &entry.result.before, &entry.result.after})
      bytes += part->text.size() + part->ops.size() * sizeof(RenderedOp);
    return bytes > kMostBytes;
  });
}

void Renderings::get(const Request &request, const Outcome &outcome, const RenderRequest &query,
                     Callback done) {
  if (const RunResult *rendering = outcome.analysis.findRendering(query))
    return done(*rendering);
  std::shared_ptr<const Project> project = outcome.project;
  if (auto found = std::ranges::find(shown, query, &Rendering::request);
      found != shown.end() && shownProject.lock() == project)
    return done(found->result);
  request.keep(jobs.render(
      project, query,
      [this, request, project, query, done = std::move(done)](JobResult<RunResult> result) {
        if (const auto *rendering = std::get_if<RunResult>(&result);
            rendering && project->inputs.driver)
          remember(project, {query, *rendering});
        request.guard([&] { done(std::move(result)); });
      }));
}

} // namespace tlsp::lsp

#include "core/jobs/JobRunner.h"

#include "core/jobs/JobFailure.h"
#include "core/jobs/JobPool.h"
#include "core/jobs/KnownDrivers.h"
#include "core/jobs/PendingAnalysis.h"
#include "core/source/Assert.h"

#include <malloc.h>

namespace tlsp {

class JobRunner::Impl : public JobPool {
public:
  using JobPool::JobPool;
  Reusable reusable;

  std::shared_ptr<DriverFacts> factsOnDriver(const Project &project) {
    return project.inputs.driver ? drivers.factsOn(*project.inputs.driver)
                                 : std::make_shared<DriverFacts>();
  }

private:
  KnownDrivers drivers;
};

JobRunner::JobRunner(EventLoop &loop, Toolchain toolchain, unsigned parallelism, bool inBackground)
    : loop(loop),
      impl(std::make_unique<Impl>(loop, std::move(toolchain), parallelism, inBackground)) {
  // Each edit passes megabytes through buffers. Kept for the next one, they need no fresh pages.
  constexpr int kKeptBytes = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, kKeptBytes / 2);
  mallopt(M_TRIM_THRESHOLD, kKeptBytes);
}

JobRunner::~JobRunner() = default;

Task JobRunner::analyse(std::shared_ptr<const Project> project, AnalyseOptions options,
                        std::function<void(JobResult<Analysis>)> done) {
  auto facts = impl->factsOnDriver(*project);
  auto pending = std::make_shared<PendingAnalysis>(
      impl->reusable, std::move(facts), std::move(project), std::move(options), std::move(done));
  pending->start(loop, *impl, *this);
  return pending;
}

std::optional<std::uint64_t> JobRunner::countFinishedJobs() const { return impl->countFinished(); }

void JobRunner::forget(const std::string &path) {
  impl->reusable.checkpoints.forget(path);
  impl->reusable.sections.forget(path);
}

Task JobRunner::render(std::shared_ptr<const Project> project, RenderRequest query,
                       std::function<void(JobResult<RunResult>)> done) {
  precondition(query.section < project->outline->sections.size(), "the section exists");
  SectionQuery asked{{.base = stepBase(query.section),
                      .range = project->outline->sections[query.section].range,
                      .render = query,
                      .payloadSection = query.payloadSection,
                      .onlyRenders = true}};
  asked.driverFacts = *impl->factsOnDriver(*project);
  return ask(std::move(project), std::move(asked), std::move(done));
}

Task JobRunner::askEncoded(std::shared_ptr<const Project> project, const Query &query,
                           std::function<void(JobResult<std::string>)> done) {
  JobPool::Request request{.lane = std::holds_alternative<MatchersQuery>(query)
                                       ? JobPool::Lane::Run
                                       : JobPool::Lane::Static,
                           .inputs = std::make_shared<EncodedInputs>(project->inputs),
                           .timeoutSeconds = project->inputs.settings.limits.timeoutSeconds};
  std::optional<CheckpointPlan> plan;
  if (const auto *section = std::get_if<SectionQuery>(&query); section && section->request.render) {
    const RenderRequest &wanted = *section->request.render;
    Checkpoints &checkpoints = impl->reusable.checkpoints;
    plan = checkpoints.plan(*project, wanted.section);
    if (plan)
      request.bases = checkpoints.find(*project, wanted.section, *plan);
    std::erase_if(request.bases, [&](const auto &base) { return !base->canRender(wanted); });
    request.lane = JobPool::Lane::Render;
    request.renders = true;
  }
  request.query = wire::encode(query, plan);
  request.done = [project = std::move(project), done = std::move(done)](const JobOutput &output) {
    if (output.status.state != JobStatus::State::Done) {
      JobError error = describeFailure(output.status, project->inputs);
      error.ranOutOfTime = output.status.state == JobStatus::State::OutOfTime;
      return done(std::move(error));
    }
    std::string answer;
    output.forEachMessage([&](JobMessage kind, std::string_view body) {
      if (kind == JobMessage::Answer)
        answer = body;
    });
    done(std::move(answer));
  };
  return impl->submit(std::move(request));
}

} // namespace tlsp

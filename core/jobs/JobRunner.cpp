#include "core/jobs/JobRunner.h"

#include "core/jobs/JobFailure.h"
#include "core/jobs/JobPool.h"
#include "core/jobs/KnownDrivers.h"
#include "core/jobs/SectionJob.h"
#include "core/jobs/SoundPayloads.h"
#include "core/source/Assert.h"

#include <deque>
#include <malloc.h>
#include <set>

namespace tlsp {
namespace {

/// Adds what the same section gave with a further part of the payload.
void merge(SectionAnalysis &shown, SectionAnalysis other) {
  std::vector<MlirDiagnostic> said = std::move(shown.mlirDiagnostics);
  std::ranges::move(other.mlirDiagnostics, std::back_inserter(said));
  bool matchesUpstream = shown.matchesUpstream && other.matchesUpstream;
  bool runnable = shown.runnable || other.runnable;
  if (shown.run.status != RunStatus::Failed && other.run.status != RunStatus::Applied &&
      other.run.status != shown.run.status)
    shown = std::move(other);
  shown.mlirDiagnostics = std::move(said);
  shown.matchesUpstream = matchesUpstream;
  shown.runnable = runnable;
}

/// The jobs of one call of `JobRunner::analyse`: one for each section and each part of the payload.
class PendingAnalysis {
public:
  PendingAnalysis(SoundPayloads &payloads, Checkpoints &checkpoints,
                  std::shared_ptr<DriverFacts> driverFacts, std::shared_ptr<const Project> project,
                  std::function<void(JobResult<Analysis>)> done)
      : payloads(payloads), checkpoints(checkpoints), driverFacts(std::move(driverFacts)),
        project(std::move(project)), done(std::move(done)) {}

  void start(JobPool &pool, AnalyseOptions options) {
    auto inputs = std::make_shared<const std::string>(wire::encode(project->inputs));
    std::size_t parts = std::max<std::size_t>(project->inputs.payloadSections.size(), 1);
    for (std::uint32_t section = 0; section < project->outline->sections.size(); ++section)
      for (std::uint32_t part = 0; part < parts; ++part)
        start(pool, inputs, options, section, part);
  }

private:
  void start(JobPool &pool, std::shared_ptr<const std::string> inputs, AnalyseOptions options,
             std::uint32_t index, std::uint32_t part) {
    const Section &section = project->outline->sections[index];
    // Nothing is kept of a payload that is split, or that only a driver reads.
    bool startsAfresh = !project->inputs.payloadSections.empty() || project->inputs.driver;
    SoundPayloads::Lookup payload =
        options.run || startsAfresh ? SoundPayloads::Lookup() : payloads.find(*project, section);
    std::optional<CheckpointPlan> plan;
    if (options.run && options.trace && options.checkpoints && !startsAfresh)
      plan = checkpoints.plan(*project, index);
    if (plan)
      plan->leastMilliseconds = options.leastCheckpointMilliseconds;
    RunRequest request{.base = stepBase(index),
                       .range = section.range,
                       .trace = options.trace,
                       .payloadSection = part};
    Query query = SectionQuery{request, options.run, std::move(payload.known), options.asksDriver,
                               *driverFacts};
    auto finished = [this, number = jobs.size(), key = payload.key](std::optional<JobError> fault) {
      return fault ? finish(std::move(*fault)) : collect(jobs[number], key);
    };
    jobs.emplace_back(pool, *project, request, finished)
        .start({.lane = options.run ? JobPool::Lane::Run : JobPool::Lane::Static,
                .inputs = std::move(inputs),
                .query = wire::encode(query, plan),
                .timeoutSeconds = project->inputs.settings.limits.timeoutSeconds,
                .base = plan ? checkpoints.find(*project, index, stepBase(index + 1)) : nullptr,
                .leavesCheckpoints = plan.has_value()});
  }

  void collect(SectionJob &job, std::optional<SoundPayloads::Key> key) {
    for (Checkpoint &checkpoint : job.checkpoints)
      checkpoints.add(*project, sectionOfStep(job.request.base), std::move(checkpoint));
    driverFacts->add(job.learned);
    if (key && job.soundPayloadHasOps)
      payloads.remember(*key, *job.soundPayloadHasOps);
    if (++finishedJobs == jobs.size())
      finish(combine());
  }

  Analysis combine() {
    Analysis analysis;
    // Every section reads the same libraries and payload, and finds the same mistakes in them.
    std::set<std::tuple<Span, std::string, std::string>> seen;
    for (SectionJob &job : jobs) {
      for (Finding &finding : job.findings)
        if (seen.emplace(finding.span, finding.rule, finding.message).second)
          analysis.findings.push_back(withPayloadSection(std::move(finding), job));
      if (job.request.payloadSection == 0)
        analysis.sections.push_back(std::move(job.section));
      else
        merge(analysis.sections.back(), std::move(job.section));
    }
    return analysis;
  }

  /// Says which part of a split payload the run failed on.
  Finding withPayloadSection(Finding finding, const SectionJob &job) const {
    const Inputs &inputs = project->inputs;
    if (inputs.payload && !inputs.payloadSections.empty() && finding.severity == Severity::Error &&
        job.section.run.status == RunStatus::Failed) {
      Offset start = inputs.payloadSections[job.request.payloadSection].begin;
      finding.related.push_back(
          {{*inputs.payload, {start, start}}, "the run is on this section of the payload"});
    }
    return finding;
  }

  void finish(JobResult<Analysis> result) {
    auto callback = std::exchange(done, nullptr);
    jobs.clear();
    // The callback may drop the task that owns this.
    callback(std::move(result));
  }

  SoundPayloads &payloads;
  Checkpoints &checkpoints;
  std::shared_ptr<DriverFacts> driverFacts;
  std::shared_ptr<const Project> project;
  std::function<void(JobResult<Analysis>)> done;
  std::deque<SectionJob> jobs;
  std::size_t finishedJobs = 0;
};

} // namespace

class JobRunner::Impl : public JobPool {
public:
  using JobPool::JobPool;
  SoundPayloads soundPayloads;
  Checkpoints checkpoints;

  std::shared_ptr<DriverFacts> factsOnDriver(const Project &project) {
    return project.inputs.driver ? drivers.factsOn(*project.inputs.driver)
                                 : std::make_shared<DriverFacts>();
  }

private:
  KnownDrivers drivers;
};

JobRunner::JobRunner(EventLoop &loop, Toolchain toolchain, unsigned parallelism, bool inBackground)
    : impl(std::make_unique<Impl>(loop, std::move(toolchain), parallelism, inBackground)) {
  // Each edit passes megabytes through buffers. Kept for the next one, they need no fresh pages.
  constexpr int kKeptBytes = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, kKeptBytes / 2);
  mallopt(M_TRIM_THRESHOLD, kKeptBytes);
}

JobRunner::~JobRunner() = default;

Task JobRunner::analyse(std::shared_ptr<const Project> project, AnalyseOptions options,
                        std::function<void(JobResult<Analysis>)> done) {
  auto facts = impl->factsOnDriver(*project);
  auto pending =
      std::make_shared<PendingAnalysis>(impl->soundPayloads, impl->checkpoints, std::move(facts),
                                        std::move(project), std::move(done));
  pending->start(*impl, options);
  return pending;
}

std::optional<std::uint64_t> JobRunner::countFinishedJobs() const { return impl->countFinished(); }

void JobRunner::forget(const std::string &path) { impl->checkpoints.forget(path); }

Task JobRunner::render(std::shared_ptr<const Project> project, RenderRequest query,
                       std::function<void(JobResult<RunResult>)> done) {
  precondition(query.section < project->outline->sections.size(), "the section exists");
  bool whole = query.step == kNoStep;
  std::shared_ptr<Checkpoint> fitting;
  if (query.style == RenderStyle::Editor)
    fitting = impl->checkpoints.find(*project, query.section,
                                     whole ? stepBase(query.section + 1) : query.step);
  std::vector<RenderedPayload RunResult::*> originals;
  if (query.withOriginal)
    originals.push_back(&RunResult::original);
  if (whole && query.withBefore)
    originals.push_back(&RunResult::before);
  std::shared_ptr<const RenderedPayload> original = fitting ? fitting->original : nullptr;
  if (original) {
    query.withOriginal = false;
    query.withBefore &= !whole;
  }
  auto complete = [originals, original, keeper = std::weak_ptr(fitting)](RunResult &rendering) {
    std::shared_ptr<Checkpoint> checkpoint = keeper.lock();
    for (RenderedPayload RunResult::*part : originals) {
      if (original && !rendering.after.text.empty())
        rendering.*part = *original;
      else if (checkpoint && !(rendering.*part).text.empty())
        checkpoint->original = std::make_shared<RenderedPayload>(rendering.*part);
    }
  };
  SectionQuery asked{{.base = stepBase(query.section),
                      .range = project->outline->sections[query.section].range,
                      .render = query,
                      .payloadSection = query.payloadSection}};
  asked.driverFacts = *impl->factsOnDriver(*project);
  return askEncoded(std::move(project), asked, original || originals.empty() ? fitting : nullptr,
                    [complete, done = std::move(done)](JobResult<std::string> result) {
                      if (auto *error = std::get_if<JobError>(&result))
                        return done(std::move(*error));
                      auto rendering = wire::decode<RunResult>(std::get<std::string>(result));
                      complete(rendering);
                      done(std::move(rendering));
                    });
}

Task JobRunner::askEncoded(std::shared_ptr<const Project> project, const Query &query,
                           std::shared_ptr<Checkpoint> base,
                           std::function<void(JobResult<std::string>)> done) {
  const auto *render = std::get_if<SectionQuery>(&query);
  std::optional<CheckpointPlan> plan =
      base ? impl->checkpoints.plan(*project, sectionOfStep(render->request.base)) : std::nullopt;
  JobPool::Request request{
      .lane = render                                         ? JobPool::Lane::Render
              : std::holds_alternative<MatchersQuery>(query) ? JobPool::Lane::Run
                                                             : JobPool::Lane::Static,
      .inputs = std::make_shared<const std::string>(wire::encode(project->inputs)),
      .query = wire::encode(query, plan),
      .timeoutSeconds = project->inputs.settings.limits.timeoutSeconds,
      .base = plan ? std::move(base) : nullptr};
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

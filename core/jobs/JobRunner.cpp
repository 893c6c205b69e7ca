#include "core/jobs/JobRunner.h"

#include "core/jobs/JobFailure.h"
#include "core/jobs/JobPool.h"
#include "core/jobs/SoundPayloads.h"
#include "core/query/Events.h"
#include "core/source/Assert.h"

#include <malloc.h>
#include <set>

namespace tlsp {
namespace {

/// Builds one section's analysis from the events of its job.
struct EventCollector {
  SectionAnalysis &section;
  std::vector<std::optional<Finding>> findings = {};
  std::optional<bool> soundPayloadHasOps = {};

  void operator()(Finding &finding) { findings.emplace_back(std::move(finding)); }
  void operator()(Withdrawal &withdrawal) {
    if (withdrawal.finding < findings.size())
      findings[withdrawal.finding].reset();
  }
  void operator()(StaticResult &result) {
    section.hasScript = result.hasScript;
    section.runnable = result.runnable;
    soundPayloadHasOps = result.soundPayloadHasOps;
    section.handles = std::move(result.handles);
    section.run = std::move(result.run);
    section.mlirDiagnostics = std::move(result.mlirDiagnostics);
    section.matchesUpstream = result.matchesUpstream;
  }
  void operator()(Step &step) { section.steps.push_back(std::move(step)); }
  void operator()(RunResult &&result) {
    section.run = std::move(result.run);
    std::ranges::move(result.diagnostics, std::back_inserter(section.mlirDiagnostics));
    section.matchesUpstream |= result.matchesUpstream;
  }
};

/// The jobs of one call of `JobRunner::analyse`, one for each section.
class PendingAnalysis {
public:
  PendingAnalysis(SoundPayloads &payloads, Checkpoints &checkpoints,
                  std::shared_ptr<const Project> project,
                  std::function<void(JobResult<Analysis>)> done)
      : payloads(payloads), checkpoints(checkpoints), project(std::move(project)),
        done(std::move(done)) {}

  void start(JobPool &pool, AnalyseOptions options) {
    auto inputs = std::make_shared<const std::string>(wire::encode(project->inputs));
    for (const Section &section : project->outline->sections) {
      auto index = static_cast<std::uint32_t>(jobs.size());
      analysis.sections.push_back({.range = section.range});
      SoundPayloads::Lookup payload =
          options.run ? SoundPayloads::Lookup() : payloads.find(*project, section);
      std::optional<CheckpointPlan> plan;
      if (options.run && options.trace && options.checkpoints)
        plan = checkpoints.plan(*project, index);
      if (plan)
        plan->leastMilliseconds = options.leastCheckpointMilliseconds;
      Query query = SectionQuery{
          {stepBase(index), section.range, options.trace}, options.run, std::move(payload.known)};
      jobs.push_back(pool.submit(
          {.lane = options.run ? JobPool::Lane::Run : JobPool::Lane::Static,
           .inputs = inputs,
           .query = wire::encode(query, plan),
           .timeoutSeconds = project->inputs.settings.limits.timeoutSeconds,
           .done = [this, index,
                    key = payload.key](JobOutput output) { collect(index, key, output); },
           .base = plan ? checkpoints.find(*project, index, stepBase(index + 1)) : nullptr,
           .leavesCheckpoints = plan.has_value()}));
    }
    findings.resize(jobs.size());
  }

private:
  void collect(std::size_t index, std::optional<SoundPayloads::Key> key, JobOutput &output) {
    if (output.status.state == JobStatus::State::Fault)
      return finish(describeFailure(output.status, project->inputs));
    SectionAnalysis &section = analysis.sections[index];
    section.resumed = output.resumed;
    for (Checkpoint &checkpoint : output.checkpoints)
      checkpoints.add(*project, index, std::move(checkpoint));
    EventCollector collector{section};
    output.forEachMessage([&](JobMessage kind, std::string_view body) {
      if (kind == JobMessage::Event) {
        auto event = wire::decode<Event>(body);
        std::visit(collector, event);
      } else if (kind == JobMessage::Answer) {
        collector(wire::decode<RunResult>(body));
      }
    });
    if (key && collector.soundPayloadHasOps)
      payloads.remember(*key, *collector.soundPayloadHasOps);
    for (std::optional<Finding> &finding : collector.findings)
      if (finding)
        findings[index].push_back(std::move(*finding));
    if (output.status.state != JobStatus::State::Done)
      recordFailure(output.status, *project, section, findings[index]);
    std::ranges::sort(section.steps, {}, &Step::id);
    if (++finished < jobs.size())
      return;

    // Every section reads the same libraries and payload, and finds the same mistakes in them.
    std::set<std::tuple<Span, std::string, std::string>> seen;
    for (std::vector<Finding> &ofSection : findings)
      for (Finding &finding : ofSection)
        if (seen.emplace(finding.span, finding.rule, finding.message).second)
          analysis.findings.push_back(std::move(finding));
    finish(std::move(analysis));
  }

  void finish(JobResult<Analysis> result) {
    jobs.clear();
    // The callback may drop the task that owns this.
    std::exchange(done, nullptr)(std::move(result));
  }

  SoundPayloads &payloads;
  Checkpoints &checkpoints;
  std::shared_ptr<const Project> project;
  std::function<void(JobResult<Analysis>)> done;
  std::vector<Task> jobs;
  std::size_t finished = 0;
  Analysis analysis;
  std::vector<std::vector<Finding>> findings;
};

} // namespace

class JobRunner::Impl : public JobPool {
public:
  using JobPool::JobPool;
  SoundPayloads soundPayloads;
  Checkpoints checkpoints;
};

JobRunner::JobRunner(EventLoop &loop, Toolchain toolchain, unsigned parallelism)
    : impl(std::make_unique<Impl>(loop, std::move(toolchain), parallelism)) {
  // Each edit passes megabytes through buffers. Kept for the next one, they need no fresh pages.
  constexpr int kKeptBytes = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, kKeptBytes / 2);
  mallopt(M_TRIM_THRESHOLD, kKeptBytes);
}

JobRunner::~JobRunner() = default;

Task JobRunner::analyse(std::shared_ptr<const Project> project, AnalyseOptions options,
                        std::function<void(JobResult<Analysis>)> done) {
  auto pending = std::make_shared<PendingAnalysis>(impl->soundPayloads, impl->checkpoints,
                                                   std::move(project), std::move(done));
  pending->start(*impl, options);
  return pending;
}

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
                      .render = query}};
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
  JobPool::Request request{.lane = render ? JobPool::Lane::Render : JobPool::Lane::Static,
                           .inputs =
                               std::make_shared<const std::string>(wire::encode(project->inputs)),
                           .query = wire::encode(query, plan),
                           .timeoutSeconds = project->inputs.settings.limits.timeoutSeconds,
                           .base = plan ? std::move(base) : nullptr};
  request.done = [project = std::move(project), done = std::move(done)](const JobOutput &output) {
    if (output.status.state != JobStatus::State::Done)
      return done(describeFailure(output.status, project->inputs));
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

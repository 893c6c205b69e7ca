#include "core/jobs/Engine.h"

#include "core/jobs/JobDeath.h"
#include "core/jobs/JobPool.h"
#include "core/jobs/SoundPayloads.h"
#include "core/query/Events.h"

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
  }
  void operator()(Step &step) { section.steps.push_back(std::move(step)); }
  void operator()(RunNews &report) {
    section.run = std::move(report.summary);
    section.mlirDiagnostics = std::move(report.mlirDiagnostics);
    section.matchesUpstream = report.matchesUpstream;
  }
};

/// The jobs of one call of `Engine::analyse`, one for each section.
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
      Query query =
          AnalyseQuery{index, section.range, options.run, options.trace, std::move(payload.known)};
      jobs.push_back(pool.submit(
          {.lane = options.run ? JobPool::Lane::Run : JobPool::Lane::Static,
           .inputs = inputs,
           .query = wire::encode(query, plan),
           .timeoutSeconds = project->inputs.settings.limits.timeoutSeconds,
           .done = [this, index,
                    key = payload.key](JobRemains remains) { collect(index, key, remains); },
           .base = plan ? checkpoints.find(*project, index, stepBase(index + 1)) : nullptr,
           .leavesCheckpoints = plan.has_value()}));
    }
    findings.resize(jobs.size());
  }

private:
  void collect(std::size_t index, std::optional<SoundPayloads::Key> key, JobRemains &remains) {
    if (remains.status.state == JobStatus::State::Fault)
      return finish(describeDeath(remains.status, project->inputs));
    SectionAnalysis &section = analysis.sections[index];
    section.resumed = remains.resumed;
    for (Checkpoint &checkpoint : remains.checkpoints)
      checkpoints.add(*project, index, std::move(checkpoint));
    EventCollector collector{section};
    remains.forEachMessage([&](JobMessage kind, std::string_view body) {
      if (kind == JobMessage::Event) {
        auto event = wire::decode<Event>(body);
        std::visit(collector, event);
      }
    });
    if (key && collector.soundPayloadHasOps)
      payloads.remember(*key, *collector.soundPayloadHasOps);
    for (std::optional<Finding> &finding : collector.findings)
      if (finding)
        findings[index].push_back(std::move(*finding));
    if (remains.status.state != JobStatus::State::Done)
      recordDeath(remains.status, *project, section, findings[index]);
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

class Engine::Impl : public JobPool {
public:
  using JobPool::JobPool;
  SoundPayloads soundPayloads;
  Checkpoints checkpoints;
};

Engine::Engine(EventLoop &loop, Toolchain toolchain, unsigned parallelism)
    : impl(std::make_unique<Impl>(loop, std::move(toolchain), parallelism)) {
  // Each edit passes megabytes through buffers. Kept for the next one, they need no fresh pages.
  constexpr int kKeptBytes = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, kKeptBytes / 2);
  mallopt(M_TRIM_THRESHOLD, kKeptBytes);
}

Engine::~Engine() = default;

Task Engine::analyse(std::shared_ptr<const Project> project, AnalyseOptions options,
                     std::function<void(JobResult<Analysis>)> done) {
  auto pending = std::make_shared<PendingAnalysis>(impl->soundPayloads, impl->checkpoints,
                                                   std::move(project), std::move(done));
  pending->start(*impl, options);
  return pending;
}

void Engine::forget(const std::string &path) { impl->checkpoints.forget(path); }

Task Engine::ask(std::shared_ptr<const Project> project, RenderQuery query,
                 std::function<void(JobResult<Rendering>)> done) {
  bool whole = query.step == kNoStep;
  std::shared_ptr<Checkpoint> fitting;
  if (query.style == RenderStyle::Editor && query.section < project->outline->sections.size())
    fitting = impl->checkpoints.find(*project, query.section,
                                     whole ? stepBase(query.section + 1) : query.step);
  std::vector<RenderedPayload Rendering::*> originals;
  if (query.withOriginal)
    originals.push_back(&Rendering::original);
  if (whole && query.withBefore)
    originals.push_back(&Rendering::before);
  std::shared_ptr<const RenderedPayload> original = fitting ? fitting->original : nullptr;
  if (original) {
    query.withOriginal = false;
    query.withBefore &= !whole;
  }
  auto complete = [originals, original, keeper = std::weak_ptr(fitting)](Rendering &rendering) {
    std::shared_ptr<Checkpoint> checkpoint = keeper.lock();
    for (RenderedPayload Rendering::*part : originals) {
      if (original && !rendering.after.text.empty())
        rendering.*part = *original;
      else if (checkpoint && !(rendering.*part).text.empty())
        checkpoint->original = std::make_shared<RenderedPayload>(rendering.*part);
    }
  };
  return askEncoded(std::move(project), query, original || originals.empty() ? fitting : nullptr,
                    [complete, done = std::move(done)](JobResult<std::string> result) {
                      if (auto *error = std::get_if<JobError>(&result))
                        return done(std::move(*error));
                      auto rendering = wire::decode<Rendering>(std::get<std::string>(result));
                      complete(rendering);
                      done(std::move(rendering));
                    });
}

Task Engine::askEncoded(std::shared_ptr<const Project> project, const Query &query,
                        std::shared_ptr<Checkpoint> base,
                        std::function<void(JobResult<std::string>)> done) {
  const auto *render = std::get_if<RenderQuery>(&query);
  std::optional<CheckpointPlan> plan =
      base ? impl->checkpoints.plan(*project, render->section) : std::nullopt;
  JobPool::Request request{.lane = render ? JobPool::Lane::Render : JobPool::Lane::Static,
                           .inputs =
                               std::make_shared<const std::string>(wire::encode(project->inputs)),
                           .query = wire::encode(query, plan),
                           .timeoutSeconds = project->inputs.settings.limits.timeoutSeconds,
                           .base = plan ? std::move(base) : nullptr};
  request.done = [project = std::move(project), done = std::move(done)](const JobRemains &remains) {
    if (remains.status.state != JobStatus::State::Done)
      return done(describeDeath(remains.status, project->inputs));
    std::string answer;
    remains.forEachMessage([&](JobMessage kind, std::string_view body) {
      if (kind == JobMessage::Answer)
        answer = body;
    });
    done(std::move(answer));
  };
  return impl->submit(std::move(request));
}

} // namespace tlsp

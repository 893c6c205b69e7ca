#include "core/jobs/PendingAnalysis.h"

#include <set>

namespace tlsp {

/// Adds what the same section gave with a further part of the payload.
static void merge(SectionAnalysis &shown, SectionAnalysis other) {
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

/// Says which part of a split payload the run failed on.
static Finding withPayloadSection(Finding finding, const Inputs &inputs,
                                  const SectionAnalysis &section) {
  if (inputs.payload && !inputs.payloadSections.empty() && finding.severity == Severity::Error &&
      section.run.status == RunStatus::Failed) {
    Offset start = inputs.payloadSections[section.payloadSection].begin;
    finding.related.push_back(
        {{*inputs.payload, {start, start}}, "the run is on this section of the payload"});
  }
  return finding;
}

void PendingAnalysis::start(EventLoop &loop, JobPool &pool, JobRunner &runner) {
  inputs = std::make_shared<EncodedInputs>(project->inputs);
  std::size_t count = std::max<std::size_t>(project->inputs.payloadSections.size(), 1);
  for (std::uint32_t section = 0; section < project->outline->sections.size(); ++section) {
    for (std::uint32_t part = 0; part < count; ++part) {
      Part &added = parts.emplace_back();
      if (reusesSections())
        added.known = reusable.sections.find(*project, section, options.run);
      if (!added.known)
        added.job = startJob(pool, section, part);
    }
  }
  if (project->inputs.driver)
    for (const RenderRequest &request : options.renderings)
      renderBeside(runner, request);
  if (unfinished == 0)
    otherTasks.push_back(loop.after({}, [this] { finish(combine()); }));
}

std::unique_ptr<SectionJob> PendingAnalysis::startJob(JobPool &pool, std::uint32_t index,
                                                      std::uint32_t part) {
  const Section &section = project->outline->sections[index];
  // Nothing is kept of a payload that is split, or that only a driver reads.
  bool startsAfresh = !project->inputs.payloadSections.empty() || project->inputs.driver;
  SoundPayloads::Lookup payload = options.run || startsAfresh
                                      ? SoundPayloads::Lookup()
                                      : reusable.soundPayloads.find(*project, section);
  std::optional<CheckpointPlan> plan;
  if (options.run && options.trace && options.checkpoints)
    plan = reusable.checkpoints.plan(*project, index);
  std::vector<std::shared_ptr<Checkpoint>> bases;
  if (plan) {
    plan->leastMilliseconds = options.leastCheckpointMilliseconds;
    bases = reusable.checkpoints.find(*project, index, *plan);
  }

  RunRequest request{.base = stepBase(index),
                     .range = section.range,
                     .trace = options.trace,
                     .payloadSection = part};
  for (const RenderRequest &wanted : options.renderings) {
    if (wanted.section != index || wanted.payloadSection != part || project->inputs.driver)
      continue;
    // One run from an earlier place is less work than two runs.
    std::erase_if(bases, [&](const auto &base) { return !base->canRender(wanted); });
    request.render = wanted;
  }

  auto finished = [this, number = parts.size() - 1,
                   key = payload.key](std::optional<JobError> fault) {
    return fault ? finish(std::move(*fault)) : collect(*parts[number].job, key);
  };
  auto job =
      std::make_unique<SectionJob>(pool, *project,
                                   SectionQuery{request, options.run, std::move(payload.known),
                                                options.asksDriver, *driverFacts},
                                   plan, finished);
  ++unfinished;
  job->start({.lane = options.run ? JobPool::Lane::Run : JobPool::Lane::Static,
              .inputs = inputs,
              .bases = std::move(bases),
              .leavesCheckpoints = plan.has_value()});
  return job;
}

/// A driver prints the payload and the trace in different forms, so it has to run twice.
void PendingAnalysis::renderBeside(JobRunner &runner, const RenderRequest &request) {
  ++unfinished;
  otherTasks.push_back(
      runner.render(project, request, [this, request](JobResult<RunResult> result) {
        if (auto *rendered = std::get_if<RunResult>(&result))
          renderings.push_back(
              std::make_shared<Rendering>(Rendering{request, std::move(*rendered)}));
        countFinished();
      }));
}

void PendingAnalysis::collect(SectionJob &job, std::optional<SoundPayloads::Key> key) {
  std::size_t section = sectionOfStep(job.query.request.base);
  for (Checkpoint &checkpoint : job.checkpoints)
    if (job.plan)
      reusable.checkpoints.add(*project, section, *job.plan, std::move(checkpoint));
  if (reusesSections() && !job.died)
    reusable.sections.remember(*project, section, options.run, job);
  if (key && job.soundPayloadHasOps)
    reusable.soundPayloads.remember(*key, *job.soundPayloadHasOps);
  driverFacts->add(job.learned);
  if (job.rendering)
    renderings.push_back(job.rendering);
  countFinished();
}

void PendingAnalysis::countFinished() {
  if (--unfinished == 0)
    finish(combine());
}

Analysis PendingAnalysis::combine() {
  Analysis analysis{.renderings = std::move(renderings)};
  // Every section reads the same libraries and payload, and finds the same mistakes in them.
  std::set<std::tuple<Span, std::string, std::string>> seen;
  for (Part &part : parts) {
    auto &[section, findings] = part.known ? *part.known : static_cast<SectionResult &>(*part.job);
    for (Finding &finding : findings)
      if (seen.emplace(finding.span, finding.rule, finding.message).second)
        analysis.findings.push_back(
            withPayloadSection(std::move(finding), project->inputs, section));
    if (section.payloadSection == 0)
      analysis.sections.push_back(std::move(section));
    else
      merge(analysis.sections.back(), std::move(section));
  }
  return analysis;
}

void PendingAnalysis::finish(JobResult<Analysis> result) {
  auto callback = std::exchange(done, nullptr);
  parts.clear();
  otherTasks.clear();
  // The callback may drop the task that owns this.
  callback(std::move(result));
}

} // namespace tlsp

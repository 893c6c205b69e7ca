#include "core/jobs/SectionJob.h"

#include "core/findings/RuleIds.h"
#include "core/jobs/JobFailure.h"
#include "core/query/Events.h"
#include "core/query/RunFindings.h"

namespace tlsp {
namespace {

/// What a job has sent, whether or not it finished.
struct Events {
  std::vector<std::optional<Finding>> findings;
  StaticResult analysed;
  std::vector<Step> steps;
  std::optional<RunResult> ran;
  std::shared_ptr<const Rendering> rendering;
  DriverFacts learned;

  void operator()(Finding &finding) { findings.emplace_back(std::move(finding)); }
  void operator()(Withdrawal &withdrawal) {
    if (withdrawal.finding < findings.size())
      findings[withdrawal.finding].reset();
  }
  void operator()(StaticResult &result) { analysed = std::move(result); }
  void operator()(Step &step) { steps.push_back(std::move(step)); }
  void operator()(RunResult &result) { ran = std::move(result); }
  void operator()(Rendering &made) { rendering = std::make_shared<Rendering>(std::move(made)); }
  void operator()(DriverFacts &facts) { learned = std::move(facts); }

  explicit Events(const JobOutput &output) {
    output.forEachMessage([&](JobMessage kind, std::string_view body) {
      if (kind != JobMessage::Event)
        return;
      auto event = wire::decode<Event>(body);
      std::visit(*this, event);
    });
  }
};

bool mayComeOfInvalidPayload(const JobStatus &status) {
  using State = JobStatus::State;
  return status.state == State::Crashed || status.state == State::Aborted ||
         status.state == State::OutOfTime || status.state == State::OutOfMemory;
}

} // namespace

void SectionJob::start(JobPool::Request request) {
  job = std::move(request);
  job.query = wire::encode(Query(query), plan);
  job.timeoutSeconds = project.inputs.settings.limits.timeoutSeconds;
  job.renders = query.request.render.has_value();
  job.done = [this](JobOutput output) { collect(output); };
  analysing = pool.submit(job);
}

void SectionJob::finish(std::optional<JobError> fault) {
  // The callback may destroy this.
  std::exchange(done, nullptr)(std::move(fault));
}

void SectionJob::collect(JobOutput &output) {
  const JobStatus &status = output.status;
  if (status.state == JobStatus::State::Fault)
    return finish(describeFailure(status, project.inputs));
  died = status.state != JobStatus::State::Done;
  // What printing runs into is no finding on the script.
  if (died && query.request.render && status.activity.phase == Activity::Phase::Printing) {
    query.request.render.reset();
    return start(job);
  }
  const RunRequest &request = query.request;
  Events events(output);
  output.forEachMessage([&](JobMessage kind, std::string_view body) {
    if (kind == JobMessage::Answer)
      events.ran = wire::decode<RunResult>(body);
  });
  StaticResult &analysed = events.analysed;
  RunResult ran = events.ran.value_or(RunResult{analysed.run});
  std::ranges::move(ran.diagnostics, std::back_inserter(analysed.mlirDiagnostics));
  section = {.range = request.range,
             .hasScript = analysed.hasScript,
             .runnable = analysed.runnable,
             .handles = std::move(analysed.handles),
             .run = std::move(ran.run),
             .steps = std::move(events.steps),
             .mlirDiagnostics = std::move(analysed.mlirDiagnostics),
             .matchesUpstream = analysed.matchesUpstream || ran.matchesUpstream,
             .isRejected = analysed.matchesUpstream,
             .ranOutOfTime = status.state == JobStatus::State::OutOfTime,
             .resumed = output.resumed,
             .payloadSection = request.payloadSection};
  learned = std::move(events.learned);
  rendering = std::move(events.rendering);
  checkpoints = std::move(output.checkpoints);
  soundPayloadHasOps = analysed.soundPayloadHasOps;
  for (std::optional<Finding> &finding : events.findings)
    if (finding)
      findings.push_back(std::move(*finding));

  bool isSuspect = died ? mayComeOfInvalidPayload(status) : !ran.invalidPayload.empty();
  std::optional<FailedStep> failed = ran.failedStep;
  if (died && !events.ran) {
    failed = recordFailure(status, project, section, findings);
    isSuspect &= failed.has_value();
  } else if (section.run.status == RunStatus::Applied && (died || isSuspect)) {
    std::string cause =
        died ? describeFailure(status, project.inputs).message : ran.invalidPayload.front().message;
    unblamed = {rule::kInvalidPayload, Severity::Error, placeOfRun(project, section),
                "the script leaves a payload that does not verify: " + cause};
    unblamed->upstream = ran.invalidPayload;
    std::ranges::move(ran.invalidPayload, std::back_inserter(section.mlirDiagnostics));
    section.matchesUpstream &= !died;
    isSuspect = true;
  }
  std::ranges::sort(section.steps, {}, &Step::id);
  return isSuspect ? startBlame(failed) : finish();
}

void SectionJob::startBlame(std::optional<FailedStep> failed) {
  BlameQuery search{query.request, failed ? failed->id : kNoStep};
  // The steps before the one that was cut off may have taken all of the time limit.
  constexpr double kShareAfterTimeout = 0.25;
  if (failed)
    search.timeShare = section.ranOutOfTime ? kShareAfterTimeout : 1;
  auto conclude = [this, failed](const JobOutput &output) {
    std::vector<std::optional<Finding>> suspects = Events(output).findings;
    std::optional<Finding> culprit = suspects.empty() ? std::nullopt : std::move(suspects.back());
    if (const JobStatus &status = output.status; status.state != JobStatus::State::Done) {
      JobError error = describeFailure(status, project.inputs);
      if (!error.at || status.activity.phase != Activity::Phase::Verifying ||
          status.state == JobStatus::State::OutOfTime || !mayComeOfInvalidPayload(status))
        culprit.reset();
      else if (!culprit)
        culprit = {rule::kInvalidPayload, Severity::Error, *error.at,
                   "this step leaves a payload that does not verify: " + error.message};
    }
    if (culprit || unblamed)
      blame(culprit ? *culprit : *unblamed, failed);
    finish();
  };
  blaming = pool.submit({.lane = JobPool::Lane::Run,
                         .inputs = job.inputs,
                         .query = wire::encode(Query(search), std::optional<CheckpointPlan>()),
                         .timeoutSeconds = job.timeoutSeconds,
                         .done = std::move(conclude)});
}

void SectionJob::blame(Finding culprit, const std::optional<FailedStep> &failed) {
  if (unblamed)
    culprit.upstream = unblamed->upstream;
  for (Finding &later : findings) {
    if (!failed || later.severity != Severity::Error || !failed->statement.contains(later.span) ||
        failed->statement.contains(culprit.span))
      continue;
    // `mlir-opt` gives only the later error, so that is what a test expects.
    culprit.upstream = later.upstream;
    culprit.related.push_back({later.span, "the run then ends here"});
    later.severity = Severity::Warning;
    later.message += "; the payload was invalid before this step";
    later.related.push_back({culprit.span, "since this one"});
  }
  section.run.status = RunStatus::Failed;
  section.run.stoppedAt = culprit.span;
  section.run.reason = culprit.message;
  findings.push_back(std::move(culprit));
}

} // namespace tlsp

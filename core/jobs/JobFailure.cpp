#include "core/jobs/JobFailure.h"

#include "core/findings/RuleIds.h"
#include "core/project/Policy.h"
#include "core/source/Spelling.h"

#include <cstring>
#include <sstream>

namespace tlsp {
namespace {

using State = JobStatus::State;
using Phase = Activity::Phase;

/// A dying job can have written anything to the memory that it shares.
template <std::size_t Size>
std::string textOf(const std::array<char, Size> &field) {
  return {field.data(), strnlen(field.data(), Size)};
}

bool isSound(Span span, const Inputs &inputs) {
  return span.file < inputs.files.size() && span.range.begin <= span.range.end &&
         span.range.end <= inputs.files[span.file].size();
}

std::vector<Activity::Frame> framesOf(const JobStatus &status, const Inputs &inputs) {
  const Activity &activity = status.activity;
  std::vector<Activity::Frame> frames;
  for (std::size_t index = 0; index < activity.depth && index < activity.frames.size(); ++index)
    if (isSound(activity.frames[index].name, inputs) &&
        isSound(activity.frames[index].statement, inputs))
      frames.push_back(activity.frames[index]);
  return frames;
}

std::string subjectOf(Phase phase, const std::vector<Activity::Frame> &frames) {
  std::string op = frames.empty() ? "" : shortOpName(textOf(frames.back().opName));
  switch (phase) {
  case Phase::Reading:
    return op.empty() ? "MLIR's parser" : "MLIR's parser, reading " + op + ",";
  case Phase::Verifying:
    return op.empty() ? "MLIR's verifier" : "MLIR's verifier, at " + op + ",";
  case Phase::Analysing:
    return "the static analysis";
  case Phase::Preparing:
    return "a pass that runs before the script";
  case Phase::Printing:
    return "printing the payload";
  case Phase::Compiling:
    return "compiling it";
  case Phase::Executing:
    return "executing it";
  default:
    return op.empty() ? "the interpreter" : op;
  }
}

std::string predicateOf(const JobStatus &status, const Limits &limits) {
  std::ostringstream text;
  switch (status.state) {
  case State::OutOfTime:
    text << "did not finish within the time limit of " << status.seconds
         << " s (--timeout, or the timeout setting)";
    break;
  case State::OutOfMemory:
    text << "needed more than the memory limit of " << limits.memoryMegabytes
         << " MB (--memory, or the memory setting)";
    break;
  case State::TooMuchOutput:
    text << "went past the output limit of " << policy().outputMegabytes << " MB (--max-output)";
    break;
  case State::Denied:
    text << "tried to " << textOf(status.detail) << ", which a script may not do here";
    break;
  case State::Aborted:
    text << "aborted" << (status.detail[0] ? ": " + textOf(status.detail) : "");
    break;
  case State::Crashed:
    text << "crashed (" << strsignal(status.code) << ")";
    break;
  default:
    text << "was killed from outside, perhaps for the machine's lack of memory";
  }
  return text.str();
}

const char *ruleOf(State state) {
  switch (state) {
  case State::OutOfTime:
    return rule::kTimeout;
  case State::OutOfMemory:
  case State::TooMuchOutput:
    return rule::kLimitExceeded;
  case State::Denied:
    return rule::kSandboxDenied;
  default:
    return rule::kCrash;
  }
}

/// Where a run is out of time or memory, the step that made the payload so large is the cause.
void blameGrowth(const JobStatus &status, const Inputs &inputs, Finding &limit,
                 std::vector<Finding> &findings) {
  const Activity::Growth &growth = status.activity.growth;
  if ((status.state != State::OutOfTime && status.state != State::OutOfMemory) || growth.to == 0 ||
      !isSound(growth.name, inputs) || growth.name == limit.span)
    return;
  std::string deed = textOf(growth.opName) + " grew the payload from " +
                     std::to_string(growth.from) + " to " + countOf(growth.to, "op");
  limit.message += "; before it, " + deed;
  limit.related.push_back({growth.name, "the payload grew here"});
  if (std::ranges::none_of(findings, [&](const Finding &other) {
        return other.span == growth.name && other.severity <= Severity::Warning;
      }))
    findings.push_back({limit.rule,
                        Severity::Warning,
                        growth.name,
                        deed + ", and a later step then ran into a limit; take smaller tiles, "
                               "vectors or unroll factors",
                        {{limit.span, "the run ends here"}}});
}

Span firstTokenOf(const Outline &outline, Range section) {
  for (const Token &token : outline.tokens)
    if (section.contains(token.range))
      return {kMainFile, token.range};
  return {kMainFile, {section.begin, section.begin}};
}

/// The innermost step is timed by the clock. Those around it may have begun in the job that left a
/// checkpoint, so each gets the time of its children.
void timeAbortedSteps(SectionAnalysis &section, const Activity::Frame &innermost) {
  auto taken = std::chrono::steady_clock::now() - std::max(innermost.began, {});
  section.steps.back().microseconds =
      std::max<std::int64_t>(taken / std::chrono::microseconds(1), 0);
  auto step = section.steps.rbegin();
  while (step->parent != kNoStep) {
    StepId outer = (step++)->parent;
    for (const Step &child : section.steps)
      if (child.parent == outer)
        step->microseconds += child.microseconds;
  }
  section.run.microseconds = step->microseconds;
}

} // namespace

JobError describeFailure(const JobStatus &status, const Inputs &inputs) {
  if (status.state == State::Fault)
    return {textOf(status.detail), std::nullopt, true};
  std::vector<Activity::Frame> frames = framesOf(status, inputs);
  JobError error{subjectOf(status.activity.phase, frames) + " " +
                 predicateOf(status, inputs.settings.limits)};
  if (!frames.empty())
    error.at = frames.back().name;
  return error;
}

std::optional<FailedStep> recordFailure(const JobStatus &status, const Project &project,
                                        SectionAnalysis &section, std::vector<Finding> &findings) {
  JobError error = describeFailure(status, project.inputs);
  Finding finding{
      ruleOf(status.state), Severity::Error,
      error.at.value_or(section.run.entry.value_or(firstTokenOf(*project.outline, section.range))),
      error.message};

  std::vector<Activity::Frame> frames = framesOf(status, project.inputs);
  StepId parent = kNoStep;
  for (std::size_t index = 0; index < frames.size(); ++index) {
    const Activity::Frame &frame = frames[index];
    if (frame.step == kNoStep)
      continue;
    section.steps.push_back({.id = frame.step,
                             .parent = std::exchange(parent, frame.step),
                             .opName = textOf(frame.opName),
                             .span = frame.statement,
                             .nameSpan = frame.name,
                             .iteration = frame.iteration,
                             .sequence = textOf(frame.sequence),
                             .outcome = StepOutcome::Aborted,
                             .message = error.message});
    if (index + 1 < frames.size() && !frame.statement.contains(frames[index + 1].name))
      finding.related.insert(
          finding.related.begin(),
          {frame.name, "@" + textOf(frames[index + 1].sequence) + " was called here"});
  }
  section.run.status = RunStatus::Failed;
  section.run.reason = error.message;
  section.run.stoppedAt = finding.span;
  section.matchesUpstream = false;
  blameGrowth(status, project.inputs, finding, findings);
  findings.push_back(std::move(finding));
  if (parent == kNoStep)
    return std::nullopt;
  timeAbortedSteps(section, *std::ranges::find(frames, parent, &Activity::Frame::step));
  return {{parent, section.steps.back().span}};
}

} // namespace tlsp

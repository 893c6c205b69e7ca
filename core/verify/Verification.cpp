#include "core/verify/Verification.h"

#include "core/findings/RuleIds.h"
#include "core/query/RunFindings.h"
#include "core/source/Spelling.h"
#include "core/verify/ChangedResult.h"

#include "llvm/ADT/StringRef.h"

#include <deque>

namespace tlsp {
namespace {

using execute::Comparison;
using execute::Verdict;

/// Each takes several runs of the whole script. The rest are reported at the entry point.
constexpr unsigned kMostBisected = 8;

/// One script on one payload.
class RunVerifier {
public:
  RunVerifier(Executor &executor, ProjectRef project, const Analysis &analysis,
              std::uint32_t section, const VerifyOptions &options, Verification &verification)
      : executor(executor), project(std::move(project)), analysis(analysis), section(section),
        options(options), verification(verification) {}

  Async<bool> run() {
    options.onProgress("running the script");
    auto found = co_await executor.findChangedFunctions(project, section);
    if (const auto *error = std::get_if<JobError>(&found)) {
      verification.sections[section].push_back({.reason = error->message});
      co_return true;
    }
    auto &changed = std::get<std::vector<ChangedFunction>>(found);
    std::deque<Reference> references;
    std::vector<Async<Comparison>> comparing;
    comparing.reserve(changed.size());
    for (ChangedFunction &function : changed)
      comparing.push_back(
          references.emplace_back(executor, project, function.before).compare(function.after));

    for (std::size_t index = 0; index < changed.size(); ++index) {
      Reference &reference = references[index];
      VerifiedFunction verified{reference.function.key.name};
      options.onProgress("executing @" + verified.name);
      Comparison comparison = co_await comparing[index];
      if (comparison.verdict == Verdict::Differs)
        comparison = co_await explain(reference, changed[index].after, comparison, verified);
      if (comparison.verdict == Verdict::Same &&
          (reference.function.hasScalableVectors || changed[index].after.hasScalableVectors))
        comparison.reason += comparison.reason.empty() ? "for vscale 1" : ", and for vscale 1";
      verified.verdict = comparison.verdict;
      verified.reason = comparison.verdict == Verdict::Differs
                            ? describeDifference(reference, comparison)
                            : comparison.reason;
      verified.trial = comparison.trial;
      verified.hasGuessedSizes = comparison.hasGuessedSizes;
      if (options.keepsForms)
        verified.forms = std::move(changed[index]);
      verified.executions = reference.executions;
      verified.compilations = reference.compilations;
      verification.sections[section].push_back(std::move(verified));
    }
    co_return true;
  }

private:
  /// Reports a difference on its step. Gives what holds in the end, since sizes that we guessed
  /// may be ones that the script rules out.
  Async<Comparison> explain(Reference &reference, const execute::FunctionText &after,
                            Comparison difference, VerifiedFunction &verified) {
    if (++bisected > kMostBisected) {
      verification.findings.push_back(
          {rule::kChangedResult, Severity::Error, placeOfRun(*project, analysis.sections[section]),
           "the script changes what @" + verified.name +
               " computes: " + describeDifference(reference, difference) +
               "; the step is looked for in the first " + std::to_string(kMostBisected) +
               " functions only"});
      co_return difference;
    }
    options.onProgress("looking for the step that changes @" + verified.name);
    if (!traced)
      traced = std::move((co_await executor.analyse(project, {})).sections[section]);
    Culprit culprit = co_await bisect(executor, reference, traced->steps, after, difference);
    if (difference.hasGuessedSizes && culprit.steps.size() == 1 && boundsSizes(*culprit.steps[0])) {
      difference = co_await compareOnSmallSizes(reference, after, *culprit.steps[0]);
      if (difference.verdict != Verdict::Differs)
        co_return difference;
      culprit = co_await bisect(executor, reference, traced->steps, after, difference);
    }
    verification.findings.push_back(describeCulprit(reference, *traced, culprit));
    if (options.withReproducers) {
      auto result = co_await executor.ask(
          *project, execute::ReproducerQuery{reference.function, culprit.text, culprit.difference});
      const auto *error = std::get_if<JobError>(&result);
      verified.reproducer =
          error ? execute::Reproducer{error->message} : std::get<execute::Reproducer>(result);
    }
    co_return difference;
  }

  llvm::StringRef textOf(const Step &step) const {
    return project->inputs.files[step.span.file].slice(step.span.range);
  }

  /// With such sizes the author promises that no dynamic size is larger, unless one is known to be.
  bool boundsSizes(const Step &step) const {
    llvm::StringRef text = textOf(step);
    if (step.opName == "transform.structured.pad_tiling_interface")
      return !text.contains("pad_to_multiple_of");
    return step.opName == "transform.structured.vectorize" && text.contains("vector_sizes") &&
           std::ranges::none_of(analysis.findings, [&](const Finding &finding) {
             return finding.rule == rule::kVectorTooSmall && step.span.contains(finding.span);
           });
  }

  Async<Comparison> compareOnSmallSizes(Reference &reference, const execute::FunctionText &after,
                                        const Step &step) {
    std::string promise =
        shortOpName(step.opName) + " on line " +
        std::to_string(project->inputs.files[step.span.file].lineOf(step.span.range.begin) + 1) +
        " takes the dynamic sizes to fit its own";
    Comparison comparison;
    if (!textOf(step).contains("assume_dynamic_dims_match_vec_sizes")) {
      for (std::int64_t largest : {7, 3, 2, 1}) {
        comparison = co_await reference.compare(after, {.largestGuess = largest});
        if (comparison.verdict != Verdict::Differs)
          break;
      }
    }
    if (comparison.verdict == Verdict::Same)
      comparison.reason = "for small sizes, since " + promise;
    if (comparison.verdict == Verdict::Skipped)
      comparison.reason = promise + "; give them with --sizes, or the sizes setting";
    co_return comparison;
  }

  Executor &executor;
  const ProjectRef project;
  const Analysis &analysis;
  const std::uint32_t section;
  const VerifyOptions &options;
  Verification &verification;
  /// The run again with its steps, once they are needed.
  std::optional<SectionAnalysis> traced;
  unsigned bisected = 0;
};

} // namespace

std::string VerifiedFunction::describe() const {
  std::string subject = name.empty() ? "the payload" : "@" + name;
  if (verdict == Verdict::Same)
    return subject + " is the same" + (reason.empty() ? "" : " " + reason);
  return subject + (verdict == Verdict::Differs ? " differs: " : " is skipped: ") + reason;
}

std::string whyNothingChanged(const Analysis &analysis) {
  auto script = std::ranges::find_if(analysis.sections, &SectionAnalysis::hasScript);
  if (script == analysis.sections.end())
    return "there is no script";
  return script->run.status == RunStatus::Applied ? "the script changes no function"
                                                  : script->run.reason;
}

Async<JobResult<Verification>> verify(Executor &executor, ProjectRef project, Analysis analysis,
                                      VerifyOptions options) {
  Verification verification;
  verification.sections.resize(analysis.sections.size());
  try {
    for (std::uint32_t section = 0; section < analysis.sections.size(); ++section)
      if (analysis.sections[section].run.status == RunStatus::Applied)
        for (const ProjectRef &part : byPayloadSection(project))
          co_await RunVerifier(executor, part, analysis, section, options, verification).run();
  } catch (const ToolFault &fault) {
    co_return fault.asError();
  }
  co_return verification;
}

} // namespace tlsp

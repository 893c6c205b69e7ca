#include "core/verify/ChangedResult.h"

#include "core/findings/RuleIds.h"
#include "core/query/RunFindings.h"
#include "core/source/Spelling.h"

namespace tlsp {

std::string describeDifference(const Reference &reference, const execute::Comparison &difference) {
  const execute::Trial &trial = difference.trial;
  std::string sizes =
      trial.sizes.empty() ? "" : "sizes " + execute::joinSizes(trial.sizes, ",") + ", ";
  return difference.reason + " (" + nameOf(trial.distribution) + " inputs, " + sizes + "seed " +
         std::to_string(reference.project->inputs.settings.execution.chosenSeed()) + ")";
}

/// The calls and loops that lead to a step, innermost first.
static void relateCallers(Finding &finding, const std::vector<Step> &steps, const Step *step) {
  while (step->parent != kNoStep) {
    auto parent = std::ranges::lower_bound(steps, step->parent, {}, &Step::id);
    if (parent == steps.end() || parent->parent == kNoStep)
      return;
    bool repeats = std::ranges::any_of(steps, [&](const Step &other) {
      return other.parent == parent->id && other.iteration > 0;
    });
    if (repeats)
      finding.related.push_back(
          {parent->nameSpan, "in iteration " + std::to_string(step->iteration + 1) + " of this"});
    else if (!parent->span.contains(step->span))
      finding.related.push_back({parent->nameSpan, "@" + step->sequence + " was called here"});
    step = &*parent;
  }
}

Finding describeCulprit(const Reference &reference, const SectionAnalysis &section,
                        const Culprit &culprit) {
  std::string effect = " changes what @" + reference.function.key.name +
                       " computes: " + describeDifference(reference, culprit.difference);
  if (culprit.steps.empty())
    return {rule::kChangedResult, Severity::Error, placeOfRun(*reference.project, section),
            "the script" + effect};
  const Step &last = *culprit.steps.back();
  Finding finding{rule::kChangedResult, Severity::Error, last.nameSpan,
                  shortOpName(last.opName) + effect};
  if (culprit.steps.size() > 1) {
    finding.message =
        shortOpName(last.opName) + " or " +
        (culprit.steps.size() == 2 ? "the step"
                                   : "one of the " + countOf(culprit.steps.size() - 1, "step")) +
        " before it" + effect;
    finding.related.push_back(
        {culprit.steps.front()->nameSpan,
         "the results are the same up to here; then the function cannot be executed: " +
             culprit.obstacle});
  }
  relateCallers(finding, section.steps, &last);
  return finding;
}

} // namespace tlsp

#include "core/rules/support/Wording.h"

namespace tlsp {

static bool explain(RuleContext &context, const LoadProblem &problem) {
  if (problem.kind != LoadProblem::Kind::Limit)
    return false;
  context.report(problem.op, findingOf(rule::kLimitExceeded, Severity::Error, problem));
  return true;
}

extern const Rule kLimitExceededRule{
    .id = rule::kLimitExceeded,
    .summary = "The text nests too deeply to read, or a run needs more memory than it may have.",
    .explanation =
        "A run that outgrows its memory is stopped at the step that was running, and all findings "
        "up to then are kept. The usual cause is unrolling a large loop or vector: tile first. If "
        "the payload is simply large, raise the memory limit in the settings.",
    .explainProblem = explain,
};

} // namespace tlsp

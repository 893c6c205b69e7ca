#include "core/rules/support/Wording.h"

namespace tlsp {

static bool explainLimitExceeded(RuleContext &context, const LoadProblem &problem) {
  if (problem.kind != LoadProblem::Kind::Limit)
    return false;
  context.report(problem.op, findingOf(rule::kLimitExceeded, Severity::Error, problem));
  return true;
}

extern const Rule kLimitExceededRule{
    .id = rule::kLimitExceeded,
    .summary = "The text nests too deeply, a run needs too much memory or prints too much, a file "
               "has too many findings, or an `expected-*-re` is too costly.",
    .explanation =
        "The message names the limit and the option that raises it. A run is stopped at the step "
        "that was running, and all findings up to then are kept. The usual cause of a lack of "
        "memory is unrolling a large loop or vector: tile first.",
    .explainProblem = explainLimitExceeded,
};

} // namespace tlsp

#include "core/rules/support/Wording.h"

namespace tlsp {

static bool explainLinkError(RuleContext &context, const LoadProblem &problem) {
  if (problem.kind != LoadProblem::Kind::Link)
    return false;
  Finding finding = findingOf(rule::kLinkError, Severity::Error, problem);
  finding.message = "the libraries cannot be linked: " + finding.message;
  context.report(problem.op, std::move(finding));
  return true;
}

extern const Rule kLinkErrorRule{
    .id = rule::kLinkError,
    .summary = "The script and its libraries cannot be merged.",
    .explanation =
        "Libraries are linked as `mlir-opt` links them. That fails when two files define one "
        "public sequence, or when a declaration and its definition differ in their types or in "
        "which arguments they consume. Rename one of the two, make it `private`, or copy the "
        "definition's signature to the declaration.",
    .explainProblem = explainLinkError,
};

} // namespace tlsp

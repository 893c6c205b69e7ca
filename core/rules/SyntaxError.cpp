#include "core/rules/support/Example.h"
#include "core/rules/support/Wording.h"

namespace tlsp {

static bool explain(RuleContext &context, const LoadProblem &problem) {
  if (problem.kind != LoadProblem::Kind::Syntax)
    return false;
  context.report(problem.op, rejectionOf(context, rule::kSyntaxError, problem));
  return true;
}

extern const Rule kSyntaxErrorRule{
    .id = rule::kSyntaxError,
    .summary = "MLIR cannot parse a statement.",
    .explanation =
        "Only that statement is lost: the rest of the file is still checked, and the script runs "
        "as far as the statement. In a file that is written for another toolchain, payload that "
        "does not parse is info, and the script is analysed alone.",
    .broken = TLSP_EXAMPLE(R"(
    transform.apply_cse %fn : !transform.any_op)"),
    .repaired = TLSP_EXAMPLE(R"(
    transform.apply_cse to %fn : !transform.any_op)"),
    .explainProblem = explain,
};

} // namespace tlsp

#include "core/rules/support/Example.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

namespace tlsp {

static bool explain(RuleContext &context, const LoadProblem &problem) {
  if (problem.kind != LoadProblem::Kind::Invalid)
    return false;
  Finding finding = rejectionOf(context, rule::kInvalidOp, problem);
  // The verifier's "'name' op expects ..." needs its subject.
  auto [name, rest] = llvm::StringRef(problem.message).split("' op ");
  if (finding.severity == Severity::Error && name.consume_front("'") && !rest.empty())
    finding.message = shortOpName(name) + ": " + finding.message;
  context.report(problem.op, std::move(finding));
  return true;
}

extern const Rule kInvalidOpRule{
    .id = rule::kInvalidOp,
    .summary = "An op parses, but MLIR's verifier rejects it.",
    .explanation = "The message is the verifier's. As with a syntax error, the rest of the file is "
                   "still checked.",
    .broken = TLSP_EXAMPLE(R"(
    %first = transform.get_result %mm[0] : (!transform.any_op) -> !transform.any_value
    %count = transform.num_associations %first : (!transform.any_value) -> !transform.param<i32>)"),
    .repaired = TLSP_EXAMPLE(R"(
    %first = transform.get_result %mm[0] : (!transform.any_op) -> !transform.any_value
    %count = transform.num_associations %first : (!transform.any_value) -> !transform.param<i64>)"),
    .explainProblem = explain,
};

} // namespace tlsp

#include "core/rules/support/Example.h"
#include "core/rules/support/OpNames.h"
#include "core/rules/support/StatementText.h"
#include "core/rules/support/Wording.h"

namespace tlsp {

static bool explainUnknownOp(RuleContext &context, const LoadProblem &problem) {
  if (problem.kind != LoadProblem::Kind::UnknownOp)
    return false;
  mlir::MLIRContext &mlir = context.program.context;
  std::string name = fullOpName(mlir, problem);
  if (context.program.inputs.settings.consumedOperands.contains(name))
    return false;
  std::optional<std::string> meant = nearestOpName(mlir, name);
  // Another version of a payload dialect may well have ops with names this close.
  if (!meant || (!problem.inScript && context.targetsOtherToolchain()))
    return false;
  Finding finding{rule::kUnknownOp, Severity::Error, problem.span, "there is no op " + name};
  suggestName(finding, withoutQuotes(context.source, problem.span), *meant);
  finding.upstream = problem.upstream;
  context.report(problem.op, std::move(finding));
  return true;
}

extern const Rule kUnknownOpRule{
    .id = rule::kUnknownOp,
    .summary = "An op's name is at most two edits from that of a known op.",
    .explanation = "It is taken for a misspelling. Any other unknown name is taken for an op of "
                   "another project or a newer MLIR: see `opaque-op`.",
    .broken = TLSP_EXAMPLE(R"(
    %generic = transform.structured.generalise %mm : (!transform.any_op) -> !transform.any_op)"),
    .repaired = TLSP_EXAMPLE(R"(
    %generic = transform.structured.generalize %mm : (!transform.any_op) -> !transform.any_op)"),
    .explainProblem = explainUnknownOp,
};

} // namespace tlsp

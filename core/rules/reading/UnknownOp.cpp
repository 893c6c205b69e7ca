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
  if (problem.inScript
          ? !meant
          : context.targetsOtherToolchain() && (meant || context.program.inputs.runLine.isForeign))
    return false;
  Finding finding{rule::kUnknownOp, Severity::Error, problem.span, "there is no op " + name};
  if (meant) {
    suggestName(finding, withoutQuotes(context.source, problem.span), *meant);
  } else {
    finding.severity = Severity::Warning;
    finding.message += concat(" in the ", llvm::StringRef(name).split('.').first,
                              " dialect of MLIR 22, so the script is not run; it is mistyped, or "
                              "from another version of MLIR");
  }
  finding.upstream = problem.upstream;
  context.report(problem.op, std::move(finding));
  return true;
}

extern const Rule kUnknownOpRule{
    .id = rule::kUnknownOp,
    .summary = "An op's name is close to that of a known op, or its dialect has no such op.",
    .explanation = "A name within two edits of a known one is taken for a misspelling. Any other "
                   "payload op that a known dialect lacks is a warning. The rest are taken for ops "
                   "of another project or a newer MLIR: see `opaque-op`.",
    .broken = TLSP_EXAMPLE(R"(
    %generic = transform.structured.generalise %mm : (!transform.any_op) -> !transform.any_op)"),
    .repaired = TLSP_EXAMPLE(R"(
    %generic = transform.structured.generalize %mm : (!transform.any_op) -> !transform.any_op)"),
    .explainProblem = explainUnknownOp,
};

} // namespace tlsp

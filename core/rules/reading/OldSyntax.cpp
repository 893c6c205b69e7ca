#include "core/rules/RuleContext.h"
#include "core/rules/reading/Modernize.h"
#include "core/rules/support/Example.h"

namespace tlsp {

static bool explainOldSyntax(RuleContext &context, const LoadProblem &problem) {
  std::optional<Modernization> change = modernize(context.program, problem);
  if (!change)
    return false;
  Finding finding{rule::kOldSyntax, Severity::Error, change->span, std::move(change->message)};
  // The author's own toolchain may still read it, and payload that we cannot read costs only a run.
  if (context.targetsOtherToolchain())
    finding.severity = problem.inScript ? Severity::Warning : Severity::Info;
  if (change->fix)
    finding.fixes.push_back(std::move(*change->fix));
  finding.upstream = problem.upstream;
  context.report(problem.op, std::move(finding));
  return true;
}

extern const Rule kOldSyntaxRule{
    .id = rule::kOldSyntax,
    .summary = "A statement is written for an earlier MLIR.",
    .explanation =
        "The message names today's spelling, and the fix rewrites the statement where that is "
        "mechanical. It covers renamed script and payload ops (`tile`, `tile_to_forall_op`, "
        "`masked_vectorize`, `transform.vector.*`, `tensor.pack`, `linalg.elemwise_*` and more), "
        "sizes without their keyword, pass options in one string, and ops without types.\n\n"
        "In a file that is visibly written for another toolchain, which may still read it, this "
        "is a warning in the script and info in the payload.",
    .broken = TLSP_EXAMPLE(R"(
    %loop, %tile = transform.structured.tile_to_forall_op %mm tile_sizes [32]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op))"),
    .repaired = TLSP_EXAMPLE(R"(
    %tile, %loop = transform.structured.tile_using_forall %mm tile_sizes [32]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op))"),
    .turn = Turn::First,
    .explainProblem = explainOldSyntax,
};

} // namespace tlsp

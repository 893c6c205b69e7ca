#include "core/rules/support/Wording.h"

namespace tlsp {

static bool explainMlirWarning(RuleContext &context, const LoadProblem &problem) {
  if (problem.kind != LoadProblem::Kind::Warning)
    return false;
  context.report(problem.op, findingOf(rule::kMlirWarning, Severity::Warning, problem));
  return true;
}

extern const Rule kMlirWarningRule{
    .id = rule::kMlirWarning,
    .severity = Severity::Warning,
    .summary = "MLIR itself warned, while reading the file or running a step.",
    .explanation = "The message is MLIR's. A warning that a step gives about the payload is shown "
                   "on the step, with the payload op linked.",
    .broken = R"(module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %sum = transform.structured.match ops{["linalg.reduce"]} in %root
      : (!transform.any_op) -> !transform.any_op
    %tile, %loop = transform.structured.tile_using_forall %sum num_threads [4, 4]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
func.func @rows(%x: tensor<8x8xf32>, %acc: tensor<8xf32>) -> tensor<8xf32> {
  %y = linalg.reduce {arith.addf} ins(%x : tensor<8x8xf32>) outs(%acc : tensor<8xf32>) dimensions = [1]
  return %y : tensor<8xf32>
}
)",
    .repaired = R"(module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %sum = transform.structured.match ops{["linalg.reduce"]} in %root
      : (!transform.any_op) -> !transform.any_op
    %tile, %loop = transform.structured.tile_using_forall %sum num_threads [4]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
func.func @rows(%x: tensor<8x8xf32>, %acc: tensor<8xf32>) -> tensor<8xf32> {
  %y = linalg.reduce {arith.addf} ins(%x : tensor<8x8xf32>) outs(%acc : tensor<8xf32>) dimensions = [1]
  return %y : tensor<8xf32>
}
)",
    .turn = Turn::Last,
    .explainProblem = explainMlirWarning,
};

} // namespace tlsp

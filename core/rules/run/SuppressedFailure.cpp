#include "core/rules/run/FailureWording.h"
#include "core/rules/support/Example.h"

namespace tlsp {

extern const Rule kSuppressedFailureRule{
    .id = rule::kSuppressedFailure,
    .severity = Severity::Warning,
    .summary = "A step failed, and `failures(suppress)` hid it.",
    .explanation =
        "The run goes on as if the step had worked, with its results empty, and `mlir-opt` exits "
        "with 0. Repair the step, or write `failures(propagate)`. A rejection by a matcher or by "
        "one of `transform.alternatives` is not reported.",
    .broken = TLSP_EXAMPLE(R"(
    transform.sequence %mm : !transform.any_op failures(suppress) {
    ^bb0(%op: !transform.any_op):
      %packed = transform.structured.pack %op packed_sizes = [8, 8]
        : (!transform.any_op) -> !transform.any_op
    })"),
    .repaired = TLSP_EXAMPLE(R"(
    transform.sequence %mm : !transform.any_op failures(propagate) {
    ^bb0(%op: !transform.any_op):
      %packed = transform.structured.pack %op packed_sizes = [8, 8, 8]
        : (!transform.any_op) -> !transform.any_op
    })"),
    .turn = Turn::Last,
    .watchRun =
        [](RuleContext &context) { return watchFailures(context, FailureEffect::Suppressed); },
};

} // namespace tlsp

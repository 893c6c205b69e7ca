#include "core/rules/run/FailureWording.h"
#include "core/rules/support/Example.h"

namespace tlsp {

extern const Rule kStepFailedRule{
    .id = rule::kStepFailed,
    .summary = "A step failed, and the run ended there.",
    .explanation =
        "This is any failure that no other rule explains. It is shown on the step even when MLIR "
        "points only at the payload or says nothing. For upstream's structured, loop, memref, "
        "tensor, bufferization and GPU ops, and those that go from one op to another, the message "
        "says which precondition the payload op breaks, and what usually mends it; each is checked "
        "on the op before the step runs. Otherwise it gives MLIR's words, with the reason that a "
        "rewrite gave to `notifyMatchFailure`. The ops that the step failed on are counted, and "
        "linked with their types or bounds at that step. So are the calls that led to it.",
    .broken = TLSP_EXAMPLE(R"(
    %packed = transform.structured.pack %mm packed_sizes = [8, 8]
      : (!transform.any_op) -> !transform.any_op)"),
    .repaired = TLSP_EXAMPLE(R"(
    %packed = transform.structured.pack %mm packed_sizes = [8, 8, 8]
      : (!transform.any_op) -> !transform.any_op)"),
    .turn = Turn::Last,
    .holdsForDrivers = true,
    .watchRun = [](RuleContext &context) { return watchFailures(context, FailureEffect::Fatal); },
};

} // namespace tlsp

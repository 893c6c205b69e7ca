#include "core/rules/result/InvalidPayload.h"

#include "core/ir/ScriptOps.h"
#include "core/rules/causes/Preconditions.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Wording.h"

namespace tlsp {

bool InvalidPayloadWording::beforeStep(const RunningStep &step) {
  std::vector<Cause> causes = findCauses(source, step, Precondition::Breach::Corrupts);
  lastStarted = step.op;
  cause = causes.empty() ? "" : describeCause(source, step, causes.front());
  return true;
}

Finding InvalidPayloadWording::describe(mlir::Operation *step,
                                        llvm::ArrayRef<MlirDiagnostic> errors) const {
  // The op name that starts MLIR's message is that of a payload op, so it stays.
  Finding finding{rule::kInvalidPayload, Severity::Error, source.nameSpan(step),
                  concat(displayName(step), " leaves a payload that does not verify: ",
                         llvm::StringRef(errors.front().message).split('\n').first)};
  if (step == lastStarted && !cause.empty())
    finding.message = concat(displayName(step),
                             " leaves a payload that does not verify, as it cannot take ", cause);
  relateDiagnostics(finding, errors);
  return finding;
}

extern const Rule kInvalidPayloadRule{
    .id = rule::kInvalidPayload,
    .summary = "A step leaves a payload that does not verify.",
    .explanation =
        "`mlir-opt` verifies only at the end, and points at the payload. This finding "
        "is on the step after which the payload stayed invalid, and names a precondition that the "
        "step does not check, if the op breaks one. If a later step fails, "
        "crashes or hangs on that payload, its own finding becomes a warning.",
    .broken = TLSP_EXAMPLE(R"(
    %tile, %loop = transform.structured.tile_using_for %mm tile_sizes [-8]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op))"),
    .repaired = TLSP_EXAMPLE(R"(
    %tile, %loop = transform.structured.tile_using_for %mm tile_sizes [8]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op))"),
};

} // namespace tlsp

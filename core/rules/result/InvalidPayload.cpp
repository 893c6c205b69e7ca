#include "core/ir/ScriptOps.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Wording.h"

namespace tlsp {

namespace {

class InvalidPayloadObserver : public RuleObserver {
public:
  using RuleObserver::RuleObserver;

  void brokePayload(mlir::Operation *culprit, llvm::ArrayRef<MlirDiagnostic> diagnostics) override {
    Finding finding{rule::kInvalidPayload, Severity::Error, source.nameSpan(culprit),
                    displayName(culprit) + " leaves a payload that does not verify"};
    // The op name that starts MLIR's message is that of a payload op, so it stays.
    if (!diagnostics.empty())
      finding.message += concat(": ", llvm::StringRef(diagnostics[0].message).split('\n').first);
    relateDiagnostics(finding, diagnostics);
    finding.upstream = diagnostics.vec();
    context.report(culprit, std::move(finding));
  }
};

} // namespace

extern const Rule kInvalidPayloadRule{
    .id = rule::kInvalidPayload,
    .summary = "The script ran, but the payload that it leaves does not verify.",
    .explanation = "`mlir-opt` verifies only at the end, and points at the payload. This finding "
                   "is on the step after which the payload stayed invalid.",
    .broken = TLSP_EXAMPLE(R"(
    %tile, %loop = transform.structured.tile_using_for %mm tile_sizes [-8]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op))"),
    .repaired = TLSP_EXAMPLE(R"(
    %tile, %loop = transform.structured.tile_using_for %mm tile_sizes [8]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op))"),
    .watchRun = makeObserver<InvalidPayloadObserver>,
};

} // namespace tlsp

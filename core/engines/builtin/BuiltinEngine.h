#pragma once

#include "core/engines/Engine.h"
#include "core/engines/builtin/CheckpointHost.h"

namespace tlsp {

/// Runs scripts with the interpreter that is linked into this program.
class BuiltinEngine final : public Engine {
public:
  explicit BuiltinEngine(CheckpointHost &host) : host(host) {}

  std::optional<RunSummary> whyNotRunnable(const Program &program) const override;
  RunResult run(Program &program, RunRequest request, RunChecks *checks) override;

  /// Gets the first step of each stretch in which the payload does not verify, with the verifier's
  /// error and notes; and null when the payload is valid again.
  using Suspect = llvm::function_ref<void(mlir::Operation *, llvm::ArrayRef<MlirDiagnostic>)>;
  /// Runs up to the step `before`, or to the end, and verifies the payload after each step.
  void verifyEachStep(Program &program, StepId base, StepId before, StepObserver &observer,
                      Suspect suspect);

private:
  CheckpointHost &host;
};

} // namespace tlsp

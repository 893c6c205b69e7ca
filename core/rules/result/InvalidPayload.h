#pragma once

#include "core/engines/StepObserver.h"
#include "core/ir/SourceIndex.h"

namespace tlsp {

/// Watches the run that looks for the step which left the payload invalid.
class InvalidPayloadWording final : public StepObserver {
public:
  explicit InvalidPayloadWording(const SourceIndex &source) : source(source) {}

  bool beforeStep(const RunningStep &step) override;
  /// `errors` is the verifier's error after `step`, with its notes.
  Finding describe(mlir::Operation *step, llvm::ArrayRef<MlirDiagnostic> errors) const;

private:
  const SourceIndex &source;
  mlir::Operation *lastStarted = nullptr;
  /// The precondition that this step breaks and does not check; empty if none is known.
  std::string cause;
};

} // namespace tlsp

#pragma once

#include "core/findings/Finding.h"
#include "core/ir/SourceIndex.h"

namespace tlsp {

/// `errors` is the verifier's error after `step`, with its notes.
Finding describeInvalidPayload(const SourceIndex &source, mlir::Operation *step,
                               llvm::ArrayRef<MlirDiagnostic> errors);

} // namespace tlsp

#pragma once

#include "core/ir/Program.h"
#include "core/trace/RunRequest.h"

#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"

namespace tlsp {

/// Why a run cannot start; no value if it can.
std::optional<RunSummary> findObstacle(const Program &program, bool evenWithoutPayload);

/// Runs the passes that come before the script, and finds the op to run the script on. If it
/// cannot, it returns null and fills in `refusal`.
mlir::Operation *preparePayload(const Program &program, std::optional<RunResult> &refusal);

/// What the settings bind the entry point's arguments after the first to.
mlir::RaggedArray<mlir::transform::MappedValue> bindTrailingArguments(const Program &program,
                                                                      mlir::Operation *root);

/// MLIR's errors on the payload as it is now, with their notes; empty if it is valid.
std::vector<MlirDiagnostic> verifyPayload(const Program &program);

} // namespace tlsp

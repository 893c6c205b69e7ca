#pragma once

#include "core/findings/Finding.h"
#include "core/ir/SourceIndex.h"

#include "mlir/IR/Diagnostics.h"

namespace tlsp {

/// Appends the diagnostic and then its notes.
void appendDiagnostic(std::vector<MlirDiagnostic> &list, const mlir::Diagnostic &diagnostic,
                      const SourceIndex &source);

/// The diagnostics of this kind in `list`, each with its notes.
std::vector<std::vector<MlirDiagnostic>> groupsOf(llvm::ArrayRef<MlirDiagnostic> list,
                                                  MlirDiagnostic::Kind kind);

/// Collects what MLIR says while this lives. Nothing reaches an outer capture.
class DiagnosticCapture {
public:
  DiagnosticCapture(mlir::MLIRContext &context, const SourceIndex &source)
      : handler(&context, [this, &source](mlir::Diagnostic &diagnostic) {
          if (captured.size() < kMostKept ||
              diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error)
            appendDiagnostic(captured, diagnostic, source);
        }) {}

  /// Those since the last call.
  std::vector<MlirDiagnostic> take() { return std::exchange(captured, {}); }

private:
  static constexpr std::size_t kMostKept = 10000;
  std::vector<MlirDiagnostic> captured;
  mlir::ScopedDiagnosticHandler handler;
};

} // namespace tlsp

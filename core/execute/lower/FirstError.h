#pragma once

#include "mlir/IR/Diagnostics.h"

namespace tlsp::execute {

/// Swallows MLIR's diagnostics while it lives, and keeps the first line of the first error.
class FirstError {
public:
  explicit FirstError(mlir::MLIRContext &context)
      : handler(&context, [this](mlir::Diagnostic &diagnostic) {
          constexpr std::size_t kLongest = 200;
          if (text.empty() && diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error)
            text = llvm::StringRef(diagnostic.str()).split('\n').first.take_front(kLongest);
        }) {}

  std::string message() const { return text.empty() ? "MLIR gives no reason" : text; }

private:
  std::string text;
  mlir::ScopedDiagnosticHandler handler;
};

} // namespace tlsp::execute

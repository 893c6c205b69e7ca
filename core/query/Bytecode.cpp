#include "core/query/Answers.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/Parser/Parser.h"

namespace tlsp {

Conversion answer(JobContext &job, const BytecodeQuery &query) {
  Conversion result;
  job.context.allowUnregisteredDialects();
  mlir::ScopedDiagnosticHandler handler(&job.context, [&](mlir::Diagnostic &diagnostic) {
    if (result.error.empty() && diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error)
      result.error = diagnostic.str();
  });
  // Resources of dialects that we lack pass through unchanged.
  mlir::FallbackAsmResourceMap resources;
  mlir::ParserConfig config(&job.context, /*verifyAfterParse=*/true, &resources);
  mlir::OwningOpRef<mlir::Operation *> op =
      mlir::parseSourceString<mlir::Operation *>(query.bytes, config, query.name);
  llvm::raw_string_ostream out(result.output);
  if (op && query.toText) {
    mlir::AsmState state(*op, mlir::OpPrintingFlags().enableDebugInfo().assumeVerified(), nullptr,
                         &resources);
    op->print(out, state);
  } else if ((!op ||
              failed(mlir::writeBytecodeToFile(*op, out, mlir::BytecodeWriterConfig(resources)))) &&
             result.error.empty()) {
    result.error = "MLIR gave no reason";
  }
  return result;
}

} // namespace tlsp

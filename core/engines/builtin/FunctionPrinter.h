#pragma once

#include "core/engines/builtin/PayloadTable.h"
#include "core/ir/SourceIndex.h"
#include "core/trace/RunRequest.h"

#include "mlir/IR/AsmState.h"

namespace tlsp {

/// Prints an op that shares no value with others, and tells where the ops in it lie. Values of the
/// source keep the author's names and new ones are numbered as they were made, so one changed op
/// does not renumber the rest.
class FunctionPrinter {
public:
  FunctionPrinter(const SourceIndex &source, const PayloadTable &table)
      : source(source), table(table) {}

  /// An op that the table lacks is listed with the id 0. `indent` starts each line but the first.
  RenderedPayload print(mlir::Operation *root, unsigned indent, mlir::OpPrintingFlags flags);
  /// An op without a parent, with the aliases and resources that it needs.
  std::string printAsFile(mlir::Operation *root, mlir::FallbackAsmResourceMap &resources);
  /// The text has changed.
  void forgetSpans() { spans.clear(); }

private:
  class Names;

  llvm::StringRef writtenName(mlir::Location location);
  std::optional<Span> spanOf(mlir::Location location);

  const SourceIndex &source;
  const PayloadTable &table;
  llvm::DenseMap<mlir::Location, std::optional<Span>> spans;
};

} // namespace tlsp

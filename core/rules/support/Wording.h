#pragma once

#include "core/rules/RuleContext.h"
#include "core/trace/OpCounts.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

namespace tlsp {

/// Joins anything that can be printed.
template <typename... Parts>
std::string concat(const Parts &...parts) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  (stream << ... << parts);
  return text;
}

/// "a, b and c"; past `limit` items, "a, b and 3 more".
std::string listOf(llvm::ArrayRef<std::string> items, std::size_t limit = 6);
/// "[8, 0, 4]".
std::string bracketed(llvm::ArrayRef<std::int64_t> numbers);
/// "a linalg.fill", or "an arith.addf".
std::string anOp(mlir::OperationName name);
/// "8x?x4".
std::string shapeText(llvm::ArrayRef<std::int64_t> shape);

/// "2 linalg.fill and 1 linalg.matmul".
std::string listOf(const std::vector<NameCount> &counts);

/// MLIR's message on one line, without the op names that it starts with.
std::string tidyMessage(llvm::StringRef message);

/// Links a payload location, if it is in a file that we read. A finding gets a few links at most.
void relate(Finding &finding, std::optional<Span> span, std::string message);

/// Links the places that MLIR's diagnostics point at, other than the finding's own.
void relateDiagnostics(Finding &finding, llvm::ArrayRef<MlirDiagnostic> diagnostics);

/// A problem in MLIR's words, with its notes.
Finding findingOf(const char *rule, Severity severity, const LoadProblem &problem);
/// The same for text that MLIR rejects. Payload that another toolchain may accept is only info.
Finding rejectionOf(RuleContext &context, const char *rule, const LoadProblem &problem);

/// Adds "did you mean" to the message, and the fix that puts `name` at `range`.
void suggestName(Finding &finding, Range range, const std::string &name);

} // namespace tlsp

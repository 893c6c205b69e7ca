#pragma once

#include "core/findings/Finding.h"
#include "core/syntax/Outline.h"

namespace tlsp {

/// An `expected-error`, `-warning`, `-remark` or `-note` comment, as `--verify-diagnostics` reads
/// it.
struct Expectation {
  MlirDiagnostic::Kind kind = MlirDiagnostic::Kind::Error;
  /// From `expected-` to the closing braces.
  Range range;
  /// The line it is about, from 0; none for `@unknown`.
  std::optional<std::uint32_t> line;
  /// A part of the message; with `isRegex`, `{{...}}` holds regular expressions.
  std::string text;
  bool isRegex = false;

  /// Whether a regular expression in it could stall the front. Any text matches such a one.
  bool isTooCostly() const;
  bool acceptsMessage(std::string_view message) const;
};

std::vector<Expectation> readExpectations(const Outline &outline);

/// "error", "warning", "remark" or "note".
std::string_view kindName(MlirDiagnostic::Kind kind);

} // namespace tlsp

#pragma once

#include "core/source/SourceFile.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tlsp {

/// An error is certain, a warning is likely.
enum class Severity : std::uint8_t { Error, Warning, Info, Hint };

std::string_view severityName(Severity severity);
std::optional<Severity> parseSeverity(std::string_view name);

/// A place in the program that generated an op, as the op's `loc(...)` gives it.
struct Origin {
  /// Its path is absolute if the file was found, and else as written. Its text may be missing.
  SourceFile file;
  /// What the location says, counted from 0 and in bytes.
  LineColumn start;
  LineColumn end;
  /// The text that is meant; absent if its line cannot be shown.
  std::optional<Range> range = {};
  bool operator==(const Origin &other) const;
};

struct Related {
  Span span;
  std::string message;
  /// If present, this is the place to show, and `span` lies in the op that names it.
  std::optional<Origin> origin = {};
  bool operator==(const Related &) const = default;
};

struct TextEdit {
  Range range;
  std::string text;
  bool operator==(const TextEdit &) const = default;
};

/// Edits to the file that the finding lies in. They do not overlap.
struct Fix {
  std::string title;
  /// Whether applying it cannot change what the script means.
  bool safe = false;
  std::vector<TextEdit> edits;
  bool operator==(const Fix &) const = default;
};

/// A diagnostic in MLIR's own words and place, which is what `expected-*` comments name.
struct MlirDiagnostic {
  enum class Kind : std::uint8_t { Error, Warning, Remark, Note };
  Kind kind = Kind::Error;
  /// Absent when the location is in no file that we read.
  std::optional<Span> span;
  std::string message;
  /// Whether its location names no file, as `loc(unknown)` and `loc("name")` do.
  bool unknownLocation = false;
  bool operator==(const MlirDiagnostic &) const = default;
};

struct Finding {
  /// One of RuleIds.h.
  std::string rule;
  Severity severity = Severity::Error;
  Span span;
  std::string message;
  std::vector<Related> related = {};
  std::vector<Fix> fixes = {};
  /// Editors fade the range.
  bool unnecessary = false;
  /// What `mlir-opt` says of the same mistake, notes included; empty if it is silent or unknown.
  std::vector<MlirDiagnostic> upstream = {};
  bool operator==(const Finding &) const = default;
};

/// `text` with the edits made; they may come in any order.
std::string applyEdits(std::string_view text, std::vector<TextEdit> edits);

} // namespace tlsp

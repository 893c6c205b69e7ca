#pragma once

#include <compare>
#include <cstdint>

namespace tlsp {

/// A byte offset into a file's UTF-8 text.
using Offset = std::uint32_t;

/// A half-open range of bytes.
struct Range {
  Offset begin = 0;
  Offset end = 0;

  Offset size() const { return end - begin; }
  bool empty() const { return begin == end; }
  bool contains(Offset offset) const { return begin <= offset && offset < end; }
  bool contains(Range other) const { return begin <= other.begin && other.end <= end; }
  /// Like `contains`, but a cursor just after the last byte counts.
  bool touches(Offset offset) const { return begin <= offset && offset <= end; }
  auto operator<=>(const Range &) const = default;
};

/// An index into the files of one analysis (`Inputs::files`).
using FileId = std::uint32_t;
/// The file being analysed, as opposed to its libraries and payload.
inline constexpr FileId kMainFile = 0;

/// A range in one of the files of an analysis.
struct Span {
  FileId file = kMainFile;
  Range range;

  bool contains(Span other) const { return file == other.file && range.contains(other.range); }
  auto operator<=>(const Span &) const = default;
};

} // namespace tlsp

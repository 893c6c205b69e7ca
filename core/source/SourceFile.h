#pragma once

#include "core/source/SourceText.h"

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tlsp {

/// What a column counts.
enum class ColumnUnit : std::uint8_t { Byte, Utf16, CodePoint };

/// Both count from 0.
struct LineColumn {
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  auto operator<=>(const LineColumn &) const = default;
};

/// A file's path and immutable text. Copies share the text.
/// Lines end in LF, CRLF or CR. A byte that is not valid UTF-8 counts as one character.
class SourceFile {
public:
  SourceFile() : SourceFile("", std::string()) {}
  SourceFile(std::string path, std::string text);
  SourceFile(std::shared_ptr<const SourceText> text, std::string path);
  /// The same for jobs to read: a large text is sealed.
  SourceFile forJobs() const;

  const std::string &path() const { return shared->path; }
  /// A zero byte follows it.
  std::string_view text() const { return shared->text->bytes(); }
  const std::shared_ptr<const SourceText> &sharedText() const { return shared->text; }
  Offset size() const { return static_cast<Offset>(text().size()); }
  Range whole() const { return {0, size()}; }
  std::string_view slice(Range range) const;

  // These take no time for a model's weights.
  bool hasSameText(const SourceFile &other) const {
    return sharedText() == other.sharedText() || text() == other.text();
  }
  std::optional<Offset> find(std::string_view needle, Range part) const {
    return sharedText()->find(needle, part);
  }
  bool contains(std::string_view needle) const { return find(needle, whole()).has_value(); }

  std::uint32_t lineCount() const;
  std::uint32_t lineOf(Offset offset) const;
  /// Those that end in the range or at its bounds. It reads no other text.
  std::uint32_t countLineBreaksAround(Range range) const;
  /// The line without its terminator; a line past the end is empty and lies at the end.
  Range lineRange(std::uint32_t line) const;
  /// The blanks that start the line holding `offset`.
  std::string_view indentationAt(Offset offset) const;
  /// The terminator of the first line, for text that is inserted into this file.
  std::string_view lineEnding() const;

  LineColumn position(Offset offset, ColumnUnit unit) const;
  /// A column past the line's end gives that end; one inside a character gives its start.
  Offset offset(LineColumn position, ColumnUnit unit) const;

private:
  struct Shared {
    std::string path;
    std::shared_ptr<const SourceText> text;
    /// Places are mostly asked for in text order, as for each op of a preview.
    mutable std::uint32_t lastLineFound = 0;
  };
  const std::vector<Offset> &lineStarts() const { return sharedText()->lineStarts(); }

  std::shared_ptr<const Shared> shared;
};

} // namespace tlsp

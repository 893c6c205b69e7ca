#include "core/source/SourceFile.h"

#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Endian.h"

#include <algorithm>
#include <unistd.h>

namespace tlsp {
namespace {

/// The length in bytes of the character that `text` starts with.
Offset characterLength(std::string_view text) {
  if (static_cast<unsigned char>(text.front()) < 0x80)
    return 1;
  const auto *bytes = reinterpret_cast<const llvm::UTF8 *>(text.data());
  return std::max(1U, llvm::getUTF8SequenceSize(bytes, bytes + text.size()));
}

bool isAscii(std::string_view text) {
  std::uint64_t bits = 0;
  for (; text.size() >= sizeof bits; text.remove_prefix(sizeof bits))
    bits |= llvm::support::endian::read64le(text.data());
  for (char byte : text)
    bits |= static_cast<unsigned char>(byte);
  return (bits & 0x8080808080808080U) == 0;
}

std::uint32_t columnWidth(Offset length, ColumnUnit unit) {
  if (unit == ColumnUnit::Byte)
    return length;
  return unit == ColumnUnit::Utf16 && length == 4 ? 2 : 1;
}

} // namespace

SourceFile::SourceFile(std::string path, std::string text)
    : SourceFile(std::make_shared<const SourceText>(std::move(text)), std::move(path)) {}

SourceFile::SourceFile(std::shared_ptr<const SourceText> text, std::string path)
    : shared(std::make_shared<Shared>(Shared{std::move(path), std::move(text)})) {}

SourceFile SourceFile::forJobs() const {
  if (size() < SourceText::kLeastSealedBytes || shared->text->sealId() != 0)
    return *this;
  std::shared_ptr<const SourceText> sealed = SourceText::seal(
      [&](int memory) { return write(memory, text().data(), size()) == std::ssize(text()); });
  return sealed ? SourceFile(std::move(sealed), path()) : *this;
}

std::string_view SourceFile::slice(Range range) const {
  return text().substr(std::min(range.begin, size()), range.size());
}

std::uint32_t SourceFile::lineCount() const {
  return static_cast<std::uint32_t>(lineStarts().size());
}

std::uint32_t SourceFile::lineOf(Offset offset) const {
  const std::vector<Offset> &starts = lineStarts();
  std::uint32_t &line = shared->lastLineFound;
  for (std::uint32_t near : {line, line + 1})
    if (near + 1 < starts.size() && starts[near] <= offset && offset < starts[near + 1])
      return line = near;
  return line = static_cast<std::uint32_t>(std::ranges::upper_bound(starts, offset) -
                                           starts.begin() - 1);
}

std::uint32_t SourceFile::countLineBreaksAround(Range range) const {
  std::string_view bytes = text();
  std::uint32_t count = 0;
  for (Offset at = std::max(range.begin, 1U); at <= range.end; ++at)
    count +=
        bytes[at - 1] == '\n' || (bytes[at - 1] == '\r' && !bytes.substr(at).starts_with('\n'));
  return count;
}

Range SourceFile::lineRange(std::uint32_t line) const {
  const std::vector<Offset> &starts = lineStarts();
  if (line >= starts.size())
    return {size(), size()};
  Range range{starts[line], line + 1 < starts.size() ? starts[line + 1] : size()};
  while (!range.empty() && (text()[range.end - 1] == '\n' || text()[range.end - 1] == '\r'))
    --range.end;
  return range;
}

std::string_view SourceFile::indentationAt(Offset offset) const {
  std::string_view line = slice(lineRange(lineOf(offset)));
  return line.substr(0, line.find_first_not_of(" \t"));
}

std::string_view SourceFile::lineEnding() const {
  return lineCount() == 1 ? "\n" : slice({lineRange(0).end, lineStarts()[1]});
}

LineColumn SourceFile::position(Offset offset, ColumnUnit unit) const {
  offset = std::min(offset, size());
  LineColumn result{lineOf(offset), 0};
  Offset at = lineStarts()[result.line];
  constexpr Offset kShortLine = 512;
  if (offset - at < kShortLine && isAscii(slice({at, offset})))
    return {result.line, offset - at};

  // Goes on from the last call, so that converting all of one long line takes linear time.
  thread_local struct {
    std::weak_ptr<const Shared> file;
    ColumnUnit unit = ColumnUnit::Byte;
    Offset at = 0;
    std::uint32_t column = 0;
  } last;
  if (at < last.at && last.at <= offset && last.unit == unit && last.file.lock() == shared) {
    at = last.at;
    result.column = last.column;
  }
  const char *bytes = text().data();
  for (Offset end = size(); at < offset;) {
    Offset length = characterLength({bytes + at, bytes + end});
    result.column += columnWidth(length, unit);
    at += length;
  }
  last = {shared, unit, at, result.column};
  return result;
}

Offset SourceFile::offset(LineColumn position, ColumnUnit unit) const {
  Range rest = lineRange(position.line);
  for (std::uint32_t column = 0; !rest.empty();) {
    Offset length = characterLength(slice(rest));
    column += columnWidth(length, unit);
    if (column > position.column)
      break;
    rest.begin += length;
  }
  return rest.begin;
}

} // namespace tlsp

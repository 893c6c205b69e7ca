#include "core/ir/Excerpt.h"

#include <algorithm>

namespace tlsp {

void Excerpt::copy(Range range) {
  auto fill = std::ranges::lower_bound(fills, range.begin, {},
                                       [](const TextEdit &edit) { return edit.range.begin; });
  for (; fill != fills.end() && fill->range.end <= range.end; ++fill) {
    copyAsWritten({range.begin, fill->range.begin});
    pieces.push_back(
        {static_cast<Offset>(buffer.size()), fill->range.begin, true, fill->range.size()});
    buffer += fill->text;
    range.begin = fill->range.end;
  }
  copyAsWritten(range);
}

void Excerpt::copyAsWritten(Range range) {
  if (range.empty())
    return;
  std::size_t begin = buffer.size();
  pieces.push_back({static_cast<Offset>(begin), range.begin, true});
  buffer += source.slice(range);
  if (range.begin == 0 && source.slice(range).starts_with("\xEF\xBB\xBF"))
    buffer.replace(begin, 3, "   ");
  for (std::size_t at = begin; (at = buffer.find('\r', at)) != std::string::npos; ++at)
    if (buffer[at + 1] != '\n')
      buffer[at] = '\n';
}

void Excerpt::insert(std::string_view text, Offset anchor) {
  pieces.push_back({static_cast<Offset>(buffer.size()), anchor, false});
  buffer += text;
}

void Excerpt::skip(Range range) {
  insert(std::string(std::ranges::count(source.slice(range), '\n'), '\n') + " ", range.begin);
}

const Excerpt::Piece &Excerpt::pieceAt(Offset offset) const {
  return *std::prev(std::ranges::upper_bound(pieces, offset, {}, &Piece::begin));
}

Offset Excerpt::toSource(Offset offset) const {
  const Piece &piece = pieceAt(offset);
  if (piece.filledSize > 0) {
    // What ends with the value ends with its placeholder.
    bool isLast = offset + 1 >= buffer.size() || &pieceAt(offset + 1) != &piece;
    return piece.origin + (isLast && offset > piece.begin ? piece.filledSize - 1 : 0);
  }
  return std::min(piece.origin + (piece.copied ? offset - piece.begin : 0), source.size());
}

bool Excerpt::isCopied(Offset offset) const { return pieceAt(offset).copied; }

Offset Excerpt::offsetOf(unsigned line, unsigned column) const {
  if (lineStarts.empty()) {
    lineStarts.push_back(0);
    for (std::size_t at = 0; (at = buffer.find('\n', at)) != std::string::npos;)
      lineStarts.push_back(static_cast<Offset>(++at));
  }
  std::size_t index = std::clamp<std::size_t>(line, 1, lineStarts.size()) - 1;
  return static_cast<Offset>(std::min<std::size_t>(
      std::size_t{lineStarts[index]} + std::max(column, 1U) - 1, buffer.size()));
}

} // namespace tlsp

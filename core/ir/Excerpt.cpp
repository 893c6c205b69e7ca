#include "core/ir/Excerpt.h"

#include <algorithm>
#include <utility>

namespace tlsp {

void Excerpt::copy(Range range) {
  auto fill = std::ranges::lower_bound(fills, range.begin, {},
                                       [](const TextEdit &edit) { return edit.range.begin; });
  for (; fill != fills.end() && fill->range.end <= range.end; ++fill) {
    copyAsWritten({range.begin, fill->range.begin});
    start({fill->range.begin, true, fill->range.size()}) += fill->text;
    range.begin = fill->range.end;
  }
  copyAsWritten(range);
}

std::string &Excerpt::start(Piece piece) {
  if (std::exchange(isWholeFile, false))
    buffer = source.text();
  piece.begin = static_cast<Offset>(buffer.size());
  pieces.push_back(piece);
  return buffer;
}

void Excerpt::copyAsWritten(Range range) {
  if (range.empty())
    return;
  std::size_t begin = start({range.begin, true}).size();
  bool hasMark = range.begin == 0 && source.slice(range).starts_with("\xEF\xBB\xBF");
  std::vector<Offset> loneReturns;
  for (Range rest = range; std::optional<Offset> at = source.find("\r", rest);)
    if (rest.begin = *at + 1; !source.slice(rest).starts_with('\n'))
      loneReturns.push_back(*at);
  isWholeFile = begin == 0 && range == source.whole() && !hasMark && loneReturns.empty();
  if (isWholeFile)
    return;
  buffer += source.slice(range);
  if (hasMark)
    buffer.replace(begin, 3, "   ");
  for (Offset at : loneReturns)
    buffer[begin + at - range.begin] = '\n';
}

void Excerpt::insert(std::string_view text, Offset anchor) { start({anchor, false}) += text; }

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
    bool isLast = offset + 1 >= text().size() || &pieceAt(offset + 1) != &piece;
    return piece.origin + (isLast && offset > piece.begin ? piece.filledSize - 1 : 0);
  }
  return std::min(piece.origin + (piece.copied ? offset - piece.begin : 0), source.size());
}

bool Excerpt::isCopied(Offset offset) const { return pieceAt(offset).copied; }

Offset Excerpt::offsetOf(unsigned line, unsigned column) const {
  if (lineStarts.empty() && !isWholeFile) {
    lineStarts.push_back(0);
    for (std::size_t at = 0; (at = buffer.find('\n', at)) != std::string::npos;)
      lineStarts.push_back(static_cast<Offset>(++at));
  }
  const std::vector<Offset> &starts = isWholeFile ? source.sharedText()->lineStarts() : lineStarts;
  std::size_t index = std::clamp<std::size_t>(line, 1, starts.size()) - 1;
  return static_cast<Offset>(
      std::min<std::size_t>(std::size_t{starts[index]} + std::max(column, 1U) - 1, text().size()));
}

} // namespace tlsp

#include "core/syntax/EarlierOutline.h"

#include "core/syntax/TokenShapes.h"

#include <algorithm>

namespace tlsp {
namespace {

/// How far each kind of number has moved. They wrap around, so a step back needs no sign.
struct Shift {
  Offset bytes = 0;
  TokenId tokens = 0;
  StatementId statements = 0;
  RegionId regions = 0;

  void operator()(Range &range) const { range = {range.begin + bytes, range.end + bytes}; }
  void operator()(Token &token) const { (*this)(token.range); }
  void operator()(Statement &statement) const {
    (*this)(statement.range);
    for (TokenId *id :
         {&statement.firstToken, &statement.endToken, &statement.nameToken, &statement.openBracket})
      *id += *id == kNoId ? 0 : tokens;
    statement.parent += regions;
    for (RegionId &id : statement.regions)
      id += regions;
  }
  void operator()(Region &region) const {
    (*this)(region.range);
    region.firstToken += tokens;
    region.endToken += tokens;
    region.deepestToken += tokens;
    region.owner += statements;
    for (StatementId &id : region.statements)
      id += statements;
  }
};

template <typename T>
void appendShifted(std::vector<T> &to, std::span<const T> items, Shift shift) {
  std::for_each(to.insert(to.end(), items.begin(), items.end()), to.end(), shift);
}

Offset beginOf(Range range) { return range.begin; }
Offset beginOf(const Token &token) { return token.range.begin; }

/// The items that start in the range.
template <typename T>
std::span<const T> within(const std::vector<T> &items, Range range) {
  auto begin = [](const T &item) { return beginOf(item); };
  return {std::ranges::lower_bound(items, range.begin, {}, begin),
          std::ranges::lower_bound(items, range.end, {}, begin)};
}

template <typename T>
std::vector<T> replaced(const std::vector<T> &old, Range lines, const std::vector<T> &fresh,
                        Shift shift) {
  std::span<const T> head = within(old, {0, lines.begin});
  std::span<const T> tail = within(old, {lines.end, kNoId});
  std::vector<T> items;
  items.reserve(head.size() + fresh.size() + tail.size());
  items.insert(items.end(), head.begin(), head.end());
  items.insert(items.end(), fresh.begin(), fresh.end());
  appendShifted(items, tail, shift);
  return items;
}

/// The items from `first` on that start before a token.
template <typename T>
std::span<const T> upTo(const std::vector<T> &items, std::size_t first, TokenId end) {
  std::span<const T> rest = std::span(items).subspan(first);
  return {rest.begin(), std::ranges::lower_bound(rest, end, {}, &T::firstToken)};
}

} // namespace

EarlierOutline::EarlierOutline(const Outline &earlier, Unchanged unchanged, Outline &outline)
    : earlier(earlier), outline(outline) {
  spliceTokens(unchanged);
  findEndOfLookahead();
}

void EarlierOutline::spliceTokens(Unchanged unchanged) {
  std::string_view text = outline.file.text();
  Offset size = outline.file.size();
  Shift shift{size - earlier.file.size()};
  std::size_t lineBefore = text.substr(0, unchanged.head).find_last_of("\r\n");
  Range lines{lineBefore == std::string_view::npos ? 0 : static_cast<Offset>(lineBefore) + 1,
              static_cast<Offset>(
                  std::min<std::size_t>(text.find_first_of("\r\n", size - unchanged.tail), size))};
  Range oldLines{lines.begin, lines.end - shift.bytes};
  LexedText lexed = lex(text, lines);

  // Metadata is the one token that spans lines.
  auto isMetadata = [](const Token &token) { return token.kind == TokenKind::Metadata; };
  std::span<const Token> head = within(earlier.tokens, {0, lines.begin});
  if ((!head.empty() && head.back().range.end >= lines.begin) ||
      std::ranges::any_of(within(earlier.tokens, oldLines), isMetadata) ||
      std::ranges::any_of(lexed.tokens, isMetadata)) {
    oldLines = {0, earlier.file.size()};
    head = {};
    lexed = lex(text, {0, size});
  }
  firstRead = static_cast<TokenId>(head.size());
  endRead = firstRead + static_cast<TokenId>(lexed.tokens.size());
  outline.tokens = replaced(earlier.tokens, oldLines, lexed.tokens, shift);
  outline.comments = replaced(earlier.comments, oldLines, lexed.comments, shift);
}

/// The longest look ahead ends at the next op that starts a line.
void EarlierOutline::findEndOfLookahead() {
  constexpr TokenId kLookPastName = 2;
  TokenShapes shapes(outline);
  for (endOfSettled = firstRead; endOfSettled > 0;) {
    TokenId id = --endOfSettled;
    if (outline.tokens[id].firstOnLine && shapes.isOpStart(id) &&
        (shapes.kind(id) == TokenKind::Value ? shapes.skipResults(id) : id) + kLookPastName <
            firstRead)
      return;
  }
}

std::optional<Region> EarlierOutline::copyContents(RegionId opened, TokenId blamed) {
  const Region &now = outline.regions[opened];
  bool liesAfter = now.firstToken >= endRead;
  Shift shift;
  if (liesAfter)
    shift = {outline.file.size() - earlier.file.size(),
             static_cast<TokenId>(outline.tokens.size() - earlier.tokens.size())};
  TokenId brace = now.firstToken - shift.tokens;
  auto old = std::ranges::lower_bound(earlier.regions, brace, {}, &Region::firstToken);
  if (old == earlier.regions.end() || old->firstToken != brace || !old->balanced ||
      old->statements.empty() || (!liesAfter && old->endToken > endOfSettled) ||
      blamed < old->endToken + shift.tokens)
    return std::nullopt;
  auto ownerIndent = [](const Outline &of, const Region &region) {
    return of.tokens[of.statements[region.owner].firstToken].indent;
  };
  if (ownerIndent(earlier, *old) != ownerIndent(outline, now) || old->inScript != now.inScript)
    return std::nullopt;

  auto oldId = static_cast<RegionId>(old - earlier.regions.begin());
  shift.statements = static_cast<StatementId>(outline.statements.size()) - old->statements.front();
  shift.regions = opened - oldId;
  appendShifted(outline.statements,
                upTo(earlier.statements, old->statements.front(), old->endToken), shift);
  appendShifted(outline.regions, upTo(earlier.regions, oldId + 1, old->endToken), shift);
  Region moved = *old;
  shift(moved);
  return moved;
}

} // namespace tlsp

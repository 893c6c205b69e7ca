#include "core/syntax/Outline.h"

#include "core/source/Assert.h"
#include "core/syntax/Sections.h"
#include "core/syntax/StatementFinder.h"

#include <algorithm>

namespace tlsp {
namespace {

void findStructure(Outline &outline, Range part, const std::vector<Range> &rulers,
                   EarlierOutline *earlier) {
  findStatements(outline, rulers, earlier);
  outline.sections = splitSections(outline, rulers, part);
}

} // namespace

Outline::Outline(SourceFile source) : file(std::move(source)) {
  LexedText lexed = lex(file.text(), {0, file.size()});
  tokens = std::move(lexed.tokens);
  comments = std::move(lexed.comments);
  findStructure(*this, {0, file.size()}, findRulers(*this), nullptr);
}

Outline::Outline(SourceFile source, Range part, std::span<const Range> omitted)
    : file(std::move(source)) {
  part.end = std::min(part.end, file.size());
  LexedText lexed =
      lex(file.text(), {part.begin, omitted.empty() ? part.end : omitted.front().begin});
  tokens = std::move(lexed.tokens);
  comments = std::move(lexed.comments);
  for (std::size_t next = 1; next <= omitted.size(); ++next) {
    lexed = lex(file.text(),
                {omitted[next - 1].end, next < omitted.size() ? omitted[next].begin : part.end});
    tokens.insert(tokens.end(), lexed.tokens.begin(), lexed.tokens.end());
    comments.insert(comments.end(), lexed.comments.begin(), lexed.comments.end());
  }
  findStructure(*this, part, {}, nullptr);
}

Outline::Outline(SourceFile source, const Outline &earlier, Unchanged unchanged)
    : file(std::move(source)) {
  precondition(unchanged.head + unchanged.tail <= std::min(file.size(), earlier.file.size()),
               "the unchanged ends do not overlap");
  EarlierOutline reused(earlier, unchanged, *this);
  findStructure(*this, {0, file.size()}, findRulers(*this), &reused);
}

std::string_view Outline::name(const Statement &statement) const {
  if (statement.nameToken == kNoId)
    return {};
  const Token &token = tokens[statement.nameToken];
  std::string_view spelled = text(token);
  return token.kind == TokenKind::String ? spelled.substr(1, spelled.size() - 2) : spelled;
}

Range Outline::nameRange(const Statement &statement) const {
  return statement.nameToken == kNoId ? statement.range : tokens[statement.nameToken].range;
}

std::vector<TokenId> Outline::ownTokens(const Statement &statement) const {
  std::vector<TokenId> own;
  TokenId next = statement.firstToken;
  for (RegionId id : statement.regions) {
    const Region &region = regions[id];
    while (next <= region.firstToken)
      own.push_back(next++);
    next = region.closed ? region.endToken - 1 : region.endToken;
  }
  while (next < statement.endToken)
    own.push_back(next++);
  return own;
}

const Statement *Outline::parentOf(const Statement &statement) const {
  return statement.parent == kNoId ? nullptr : &statements[regions[statement.parent].owner];
}

std::optional<TokenId> Outline::tokenAt(Offset offset) const {
  auto after = std::ranges::upper_bound(tokens, offset, {},
                                        [](const Token &token) { return token.range.begin; });
  if (after == tokens.begin() || !std::prev(after)->range.touches(offset))
    return std::nullopt;
  return static_cast<TokenId>(after - tokens.begin() - 1);
}

const Statement *Outline::statementAt(Offset offset) const {
  auto after = std::ranges::upper_bound(
      statements, offset, {}, [](const Statement &statement) { return statement.range.begin; });
  const Statement *found = after == statements.begin() ? nullptr : &*std::prev(after);
  while (found && !found->range.touches(offset))
    found = parentOf(*found);
  return found;
}

std::size_t Outline::sectionAt(Offset offset) const {
  auto after = std::ranges::upper_bound(sections, offset, {},
                                        [](const Section &section) { return section.range.begin; });
  return after == sections.begin() ? 0 : after - sections.begin() - 1;
}

} // namespace tlsp

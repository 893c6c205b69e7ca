#include "core/ide/Probes.h"

#include "core/syntax/TokenShapes.h"

#include <algorithm>
#include <set>

namespace tlsp {
namespace {

/// A function's body may not be empty.
constexpr std::string_view kFiller = " \"builtin.unrealized_conversion_cast\"() : () -> () ";

/// The aliases that these tokens need, directly or not, in text order.
std::string aliasesFor(const Names &names, std::vector<TokenId> pending) {
  const Outline &outline = names.outline();
  std::set<StatementId> needed;
  while (!pending.empty()) {
    std::optional<Mention> mention = names.mention(pending.back());
    pending.pop_back();
    if (mention && mention->kind == NameKind::Alias && !mention->isDefinition() &&
        needed.insert(mention->definition->statement).second)
      std::ranges::copy(outline.ownTokens(outline.statements[mention->definition->statement]),
                        std::back_inserter(pending));
  }
  std::string text;
  for (StatementId id : needed)
    text.append(outline.file.slice(outline.statements[id].range)).append("\n");
  return text;
}

} // namespace

Probe probeUpTo(const Names &names, const Statement &statement, Offset end) {
  const Outline &outline = names.outline();
  std::vector<TokenId> tokens = outline.ownTokens(statement);
  std::erase_if(tokens, [&](TokenId id) { return outline.tokens[id].range.begin >= end; });
  Probe probe{aliasesFor(names, std::move(tokens)), {}};
  Offset from = statement.range.begin;
  if (statement.kind == Statement::Kind::Alias)
    return {probe.aliases.append(outline.file.slice({from, end})), {}};
  // The first block of a function has no label.
  if (statement.kind == Statement::Kind::Label)
    probe.statement = kFiller;
  if (statement.kind == Statement::Kind::Op && statement.nameToken != kNoId &&
      outline.name(statement).find('.') == std::string_view::npos &&
      outline.nameRange(statement).end <= end) {
    probe.nameAt = outline.nameRange(statement).begin - from;
    for (const Statement *at = &statement; at; at = outline.parentOf(*at))
      probe.path.emplace_back(outline.name(*at));
    std::ranges::reverse(probe.path);
  }
  for (RegionId id : statement.regions) {
    const Region &region = outline.regions[id];
    // Braces that hold nothing may as well be attributes.
    if (region.range.end > end || region.statements.empty())
      continue;
    probe.statement.append(outline.file.slice({from, region.range.begin}));
    probe.statement.append("{").append(kFiller).append("}");
    from = region.range.end;
  }
  probe.statement.append(outline.file.slice({from, end}));
  return probe;
}

Probe probeOf(const Names &names, const Statement &statement) {
  return probeUpTo(names, statement, statement.range.end);
}

std::string writtenTypeOf(const Names &names, const Definition &value) {
  const Outline &outline = names.outline();
  TokenShapes shapes(outline);
  if (!value.isArgument || shapes.kind(value.token + 1) != TokenKind::Colon)
    return {};
  TokenId first = value.token + 2;
  TokenId end = first;
  for (int depth = 0; end < outline.statements[value.statement].endToken; ++end) {
    TokenKind kind = shapes.kind(end);
    if (depth == 0 && (kind == TokenKind::Comma || kind == TokenKind::RParen ||
                       kind == TokenKind::LBrace || shapes.text(end) == "loc"))
      break;
    if (kind == TokenKind::Less || kind == TokenKind::LParen)
      ++depth;
    else if (kind == TokenKind::Greater || kind == TokenKind::RParen)
      --depth;
  }
  if (end == first)
    return {};
  return std::string(
      outline.file.slice({outline.tokens[first].range.begin, outline.tokens[end - 1].range.end}));
}

std::vector<std::string> parsedTypesOf(const Names &names, const Definition &value,
                                       const ParsedStatement &parsed) {
  if (value.isArgument) {
    const Outline &outline = names.outline();
    auto found = parsed.argumentTypes.find(std::string(outline.text(outline.tokens[value.token])));
    if (found == parsed.argumentTypes.end())
      return {};
    return {found->second};
  }
  if (std::size_t{value.position} + value.count > parsed.resultTypes.size())
    return {};
  auto first = parsed.resultTypes.begin() + value.position;
  return {first, first + value.count};
}

} // namespace tlsp

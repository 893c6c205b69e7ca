#include "core/ide/Probes.h"

#include "core/ide/OpLookup.h"
#include "core/syntax/TokenReader.h"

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

Probe probeOf(const Names &names, const Catalog &catalog, const Statement &statement, Offset end) {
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
  if (const OpInfo *op = opOf(catalog, outline, statement);
      op && op->name != outline.name(statement) && outline.nameRange(statement).end <= end) {
    probe.statement.append(outline.file.slice({from, outline.nameRange(statement).begin}));
    probe.statement.append(op->name);
    from = outline.nameRange(statement).end;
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

std::string writtenTypeOf(const Names &names, const Definition &value) {
  const Outline &outline = names.outline();
  TokenReader lexed(outline);
  if (!value.isArgument || lexed.kind(value.token + 1) != TokenKind::Colon)
    return {};
  return lexed.typeAt(value.token + 2, outline.statements[value.statement].endToken);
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

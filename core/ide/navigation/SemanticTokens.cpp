#include "core/ide/navigation/SemanticTokens.h"

#include "core/ide/HandleIndex.h"

#include <algorithm>
#include <set>

namespace tlsp {
namespace {

using TokenType = SemanticToken::Kind;

TokenType kindOf(HandleKind kind) {
  if (kind == HandleKind::Op)
    return TokenType::Variable;
  return kind == HandleKind::Value ? TokenType::ValueHandle : TokenType::Parameter;
}

std::set<Offset> consumingUses(const HandleIndex &index) {
  std::set<Offset> uses;
  for (const auto &[definition, group] : index.byDefinition())
    for (const HandleRecord &record : group)
      if (record.facts)
        for (const HandleUse &use : record.facts->uses)
          if (use.consumes && use.span.file == kMainFile)
            uses.insert(use.span.range.begin);
  return uses;
}

} // namespace

std::vector<SemanticToken> listSemanticTokens(const FileView &view, Range part) {
  const Outline &outline = view.outline();
  HandleIndex index(view);
  std::set<Offset> consuming = consumingUses(index);
  std::vector<SemanticToken> found;
  auto first = std::ranges::lower_bound(outline.tokens, part.begin, {},
                                        [](const Token &token) { return token.range.begin; });
  for (auto id = static_cast<TokenId>(first - outline.tokens.begin());
       id < outline.tokens.size() && outline.tokens[id].range.begin < part.end; ++id) {
    std::optional<Mention> mention = view.names.mention(id);
    if (!mention || (mention->kind != NameKind::Value && mention->kind != NameKind::Symbol))
      continue;
    Range range = outline.tokens[id].range;
    if (mention->token != id) {
      // The `#1` of `%loops#1`.
      if (!found.empty())
        found.back().range.end = range.end;
      continue;
    }
    SemanticToken token{range,
                        mention->kind == NameKind::Symbol ? TokenType::Symbol : TokenType::Variable,
                        mention->isDefinition(), consuming.contains(range.begin)};
    if (std::vector<const HandleRecord *> records = index.recordsOf(*mention); !records.empty()) {
      token.kind = kindOf(records.front()->kind);
      token.isDead = !token.isDefinition && !records.front()->invalidations.empty() &&
                     index.invalidationAt(*records.front(), range.begin);
    }
    found.push_back(token);
  }
  return found;
}

} // namespace tlsp

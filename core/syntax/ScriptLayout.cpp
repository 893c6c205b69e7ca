#include "core/syntax/ScriptLayout.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace tlsp {

bool isModule(const Outline &outline, const Statement &statement) {
  return outline.name(statement) == "module" || outline.name(statement) == "builtin.module";
}

bool isScriptRoot(const Outline &outline, const Statement &statement) {
  std::string_view name = outline.name(statement);
  if (!name.starts_with("transform."))
    return false;
  const Statement *parent = outline.parentOf(statement);
  if (parent && !isModule(outline, *parent) && statement.regions.empty())
    return false;
  for (; parent; parent = outline.parentOf(*parent))
    if (outline.name(*parent).starts_with("transform."))
      return false;
  // One that shares values with its neighbours has to be parsed with them.
  return name == "transform.named_sequence" ||
         std::ranges::none_of(outline.ownTokens(statement), [&](TokenId id) {
           return outline.tokens[id].kind == TokenKind::Value &&
                  (id > statement.nameToken || statement.regions.empty());
         });
}

std::optional<SeparablePayload> separatePayload(const Outline &outline, const Section &section) {
  SeparablePayload payload;
  std::unordered_set<std::string_view> scriptSymbols;
  std::vector<std::string_view> payloadSymbols;
  Offset scriptEnd = section.range.begin;
  Offset opEnd = section.range.begin;
  bool followsOp = false;
  for (std::size_t id = section.statements.empty() ? outline.statements.size()
                                                   : section.statements.front();
       id < outline.statements.size() && outline.statements[id].range.begin < section.range.end;
       ++id) {
    const Statement &statement = outline.statements[id];
    if (statement.range.begin < scriptEnd)
      continue;
    bool isScript = statement.range.begin >= opEnd && isScriptRoot(outline, statement);
    if (!isScript && outline.name(statement).starts_with("transform."))
      return std::nullopt;
    if (statement.range.begin < opEnd)
      continue;
    bool isOp = !isScript && statement.kind == Statement::Kind::Op && !isModule(outline, statement);
    if (isScript) {
      payload.outsideScripts.push_back(
          {std::exchange(scriptEnd, statement.range.end), statement.range.begin});
      for (TokenId token = statement.firstToken; token < statement.endToken; ++token)
        if (outline.tokens[token].kind == TokenKind::Symbol)
          scriptSymbols.insert(outline.text(outline.tokens[token]));
    } else if (isOp) {
      // Neighbours merge unless a module's brace lies between them.
      if (followsOp && outline.tokens[statement.firstToken - 1].range.end == opEnd)
        payload.ops.back().end = statement.range.end;
      else
        payload.ops.push_back(statement.range);
      opEnd = statement.range.end;
      for (TokenId token : outline.ownTokens(statement))
        if (outline.tokens[token].kind == TokenKind::Symbol)
          payloadSymbols.push_back(outline.text(outline.tokens[token]));
    }
    followsOp = isOp;
  }
  if (std::ranges::any_of(payloadSymbols,
                          [&](std::string_view name) { return scriptSymbols.contains(name); }))
    return std::nullopt;
  payload.outsideScripts.push_back({scriptEnd, section.range.end});
  return payload;
}

} // namespace tlsp

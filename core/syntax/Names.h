#pragma once

#include "core/syntax/Outline.h"

namespace tlsp {

enum class NameKind : std::uint8_t {
  /// `%name`
  Value,
  /// `^name`
  Block,
  /// `#name` or `!name`
  Alias,
  /// `@name`
  Symbol,
};

using DefinitionId = std::uint32_t;

/// Where a name is introduced, and where it is used.
struct Definition {
  NameKind kind = NameKind::Value;
  /// The name. For a symbol in generic form, the string after `sym_name =`.
  TokenId token = 0;
  StatementId statement = 0;
  /// The region that it is visible in; kNoId at the top level and for an argument of a declaration.
  RegionId scope = kNoId;
  /// Whether a value is an argument of a block, a function or a loop, as opposed to a result.
  bool isArgument = false;
  /// A value's place among the results or the arguments that its statement names.
  std::uint32_t position = 0;
  /// 2 for `%loops:2`.
  std::uint32_t count = 1;
  /// In text order.
  std::vector<TokenId> uses = {};
};

/// One mention of a name.
struct Mention {
  NameKind kind = NameKind::Value;
  TokenId token = 0;
  /// Null if this file does not define it.
  const Definition *definition = nullptr;
  /// 1 for `%loops#1`.
  std::uint32_t indexInGroup = 0;

  bool isDefinition() const { return definition && definition->token == token; }
};

/// What each name in an outline refers to, found in linear time and without knowing any op's
/// syntax. It never fails. The outline must outlive it.
class Names {
public:
  explicit Names(const Outline &outline);

  const Outline &outline() const { return *source; }
  /// In no particular order.
  const std::vector<Definition> &definitions() const { return defined; }

  /// The name that this token is. The `#1` of `%loops#1` gives the value before it.
  std::optional<Mention> mention(TokenId token) const;
  /// The name that touches `offset`.
  std::optional<Mention> mentionAt(Offset offset) const;
  /// The innermost statement that the token belongs to.
  StatementId statementOf(TokenId token) const { return owners[token]; }
  /// The symbol that the statement defines, or null.
  const Definition *symbolOf(StatementId statement) const;

  /// The innermost region whose braces hold `offset`, or kNoId. One that lacks its closing brace
  /// reaches to the next token.
  RegionId regionAt(Offset offset) const;
  /// The names of one kind that can be used at `offset`, nearest first. Values must be defined
  /// above it, in the same function or sequence.
  std::vector<const Definition *> visibleAt(Offset offset, NameKind kind) const;

  /// The name without its sigil and quotes, and where that part lies.
  std::string_view bareName(TokenId token) const { return source->file.slice(bareRange(token)); }
  Range bareRange(TokenId token) const;

private:
  class Resolver;

  const Outline *source;
  std::vector<Definition> defined;
  /// By token.
  std::vector<DefinitionId> targets;
  std::vector<StatementId> owners;
  /// By statement.
  std::vector<DefinitionId> symbols;
};

} // namespace tlsp

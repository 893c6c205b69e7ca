#pragma once

#include "core/ir/FileReader.h"

#include <set>

namespace tlsp {

/// What the tokens of a statement say of its values, when MLIR cannot tell us.
struct GuessedSignature {
  struct Definition {
    TokenId name;
    /// One for each value of the group.
    llvm::SmallVector<mlir::Type, 1> types;
  };
  std::vector<Definition> results;
  /// Values in the statement's header that have a type after them: perhaps region arguments.
  std::vector<Definition> typedValues;
};

/// Whether a region of an op that we cannot read holds a script, not payload to match or insert.
bool holdsScript(const Outline &outline, const Statement &owner, const Region &region);

/// Types that cannot be read, or are no handle or parameter types, become `!transform.any_op`.
GuessedSignature guessSignature(const FileReader &reader, const Statement &statement);

/// Where the tokens hold a placeholder without a value, such as `${SIZE}`, `@SIZE@` or `{{size}}`.
std::vector<Range> findTemplateHoles(const FileReader &reader, llvm::ArrayRef<TokenId> tokens);

/// Whether such a placeholder of a template is part of the statement's name.
bool hasUnfilledName(const FileReader &reader, const Statement &statement);

/// The words in capitals without a value in one token, which may be a shape such as `MxNxf32`.
std::vector<Range> findBareWords(const FileReader &reader, TokenId token);

/// The word of a statement that does not parse which a template most likely replaces, apart from
/// those `taken` already. `error` is the token that MLIR complains of.
std::optional<TokenId> findPlaceholderWord(const FileReader &reader, const Statement &statement,
                                           const std::set<TokenId> &taken,
                                           std::optional<TokenId> error);

} // namespace tlsp

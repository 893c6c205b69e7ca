#pragma once

#include "core/ir/FileReader.h"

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

/// Types that cannot be read, or are no handle or parameter types, become `!transform.any_op`.
GuessedSignature guessSignature(const FileReader &reader, const Statement &statement);

/// Where the statement holds a template's placeholder, such as `${SIZE}`, `@SIZE@` or `{{size}}`.
std::vector<Range> findTemplateHoles(const Outline &outline, llvm::ArrayRef<TokenId> tokens);

} // namespace tlsp

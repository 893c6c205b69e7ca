#pragma once

#include "core/ir/Excerpt.h"
#include "core/ir/Program.h"
#include "core/syntax/Outline.h"

namespace tlsp {

struct ParsedExcerpt {
  /// Null if the parse failed.
  std::unique_ptr<mlir::Block> block;
  std::vector<MlirDiagnostic> diagnostics;
};

/// What the readers of one file's scripts and payload share: its outline, the way to MLIR's parser
/// and the way to report.
class FileReader {
public:
  FileReader(Program &program, FileId file, Range part, llvm::ArrayRef<Range> omitted);

  Program &program;
  const FileId file;
  const Range part;
  const Outline outline;
  /// The values of a template's placeholders, in text order.
  const std::vector<TextEdit> fills;

  Excerpt newExcerpt() const { return {file, outline.file, fills}; }
  /// Whether the range lies in a placeholder that has a value.
  bool isFilled(Range range) const;
  /// Whether such a placeholder makes the statement's name, which only MLIR's parser then sees.
  bool hasFilledName(const Statement &statement) const;
  /// Parses without verifying. With `withNames`, ops and values are entered in the source index.
  ParsedExcerpt parse(Excerpt excerpt, bool withNames);
  /// Copies the definitions of the aliases that these tokens use.
  void copyAliases(Excerpt &excerpt, llvm::ArrayRef<TokenId> tokens) const;

  bool isKnownOp(llvm::StringRef name) const;
  /// The op name of a script's statement, with the dialect that its parent lets it leave out.
  std::string fullName(const Statement &statement) const;

  /// The first of these tokens that is, or is an alias for, an attribute or a type that we lack.
  std::optional<TokenId> findForeign(llvm::ArrayRef<TokenId> tokens) const;
  bool isForeign(TokenId token) const;
  /// The statement and all that lie in it.
  llvm::ArrayRef<Statement> subtree(const Statement &statement) const;

  LoadProblem &report(LoadProblem::Kind kind, const Statement &statement, Range range,
                      std::string message, bool inScript);
  /// Reports an error of MLIR's that comes with its notes.
  LoadProblem &report(LoadProblem::Kind kind, const Statement &statement,
                      std::vector<MlirDiagnostic> diagnostic, bool inScript);

private:
  bool mayOmitDialect(const Statement &statement) const;
  const Statement *aliasNamedBy(TokenId token) const;

  llvm::StringMap<StatementId> aliases;
  llvm::StringMap<TokenId> foreignAliases;
};

} // namespace tlsp

#pragma once

#include "core/ir/Program.h"

namespace tlsp {

/// The tokens of one statement, which need not parse, for rules that point into it or rewrite it.
/// An index past the end is allowed: it has the kind `Other` and no text.
class StatementText {
public:
  StatementText(const SourceIndex &source, Span statement);
  StatementText(const SourceIndex &source, const LoadProblem &problem)
      : StatementText(source, Span{problem.span.file, problem.statement}) {}
  StatementText(const SourceIndex &source, mlir::Operation *op)
      : StatementText(source, source.statementSpan(op)) {}

  /// `%name` or `%name:count` before the `=`.
  struct ResultGroup {
    std::string name;
    unsigned count = 1;
    Range range;
  };
  /// A bracket with what lies between its commas.
  struct List {
    Range range;
    std::vector<Range> items;
  };

  std::size_t size() const { return tokens.size(); }
  TokenKind kind(std::size_t index) const;
  Range range(std::size_t index) const;
  Span span(std::size_t index) const { return {statement.file, range(index)}; }
  Range whole() const { return statement.range; }
  std::string_view text(std::size_t index) const { return file.slice(range(index)); }
  std::string slice(Range part) const { return std::string(file.slice(part)); }
  /// A line break, and the blanks that start the statement's first line.
  std::string newLine() const;

  const std::vector<ResultGroup> &results() const { return groups; }
  unsigned resultCount() const;
  /// The index of the op's name.
  std::size_t name() const { return nameIndex; }
  /// The index after the value that starts at `index`, with its `#1`.
  std::size_t afterValue(std::size_t index) const;
  /// The first token after the op's name with this text; else `size()`.
  std::size_t find(std::string_view spelling) const;
  /// The first such token outside all brackets; else `size()`.
  std::size_t findOutsideBrackets(TokenKind wanted) const;
  /// The bracket that opens at `index`, if one does and it is closed.
  std::optional<List> listAt(std::size_t index) const;
  /// The `[...]` after `keyword` or `keyword =`.
  std::optional<List> listAfter(std::string_view keyword) const;
  /// The types after `->`; `range` includes their parentheses.
  std::optional<List> resultTypes() const;

private:
  const SourceFile &file;
  Span statement;
  std::vector<Token> tokens;
  std::vector<ResultGroup> groups;
  std::size_t nameIndex = 0;
};

/// The text of a string or quoted name without its quotes.
Range withoutQuotes(const SourceIndex &source, Span token);

/// `base`, with a number added if the file has a value of that name.
std::string freshValueName(const SourceFile &file, const std::string &base);

} // namespace tlsp

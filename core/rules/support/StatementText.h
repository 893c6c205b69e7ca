#pragma once

#include "core/ir/Program.h"
#include "core/syntax/TokenReader.h"

namespace tlsp {

/// The tokens of one statement, which need not parse, for rules that point into it or rewrite it.
class StatementText : public TokenReader {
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

  Span span(TokenId index) const { return {statement.file, range(index)}; }
  Range whole() const { return statement.range; }

  std::string slice(Range part) const { return std::string(file.slice(part)); }
  /// A line break, and the blanks that start the statement's first line.
  std::string newLine() const;

  const std::vector<ResultGroup> &results() const { return groups; }
  unsigned resultCount() const { return countResults(0, nameIndex); }
  /// The index of the op's name.
  TokenId name() const { return nameIndex; }

  /// The first token after the op's name with this text; else `size()`.
  TokenId find(std::string_view spelling) const;
  /// The first such token outside all brackets; else `size()`.
  TokenId findOutsideBrackets(TokenKind wanted) const;
  /// The bracket that opens at `index`, if one does and it is closed.
  std::optional<List> listAt(TokenId index) const;
  /// The `[...]` after `keyword` or `keyword =`.
  std::optional<List> listAfter(std::string_view keyword) const;
  /// The types after `->`; `range` includes their parentheses.
  std::optional<List> resultTypes() const;

private:
  Span statement;
  std::vector<ResultGroup> groups;
  TokenId nameIndex = 0;
};

/// The text of a string or quoted name without its quotes.
Range withoutQuotes(const SourceIndex &source, Span token);

/// `base`, with a number added if the file has a value of that name.
std::string freshValueName(const SourceFile &file, const std::string &base);

} // namespace tlsp

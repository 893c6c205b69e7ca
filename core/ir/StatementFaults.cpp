#include "core/ir/StatementFaults.h"

#include "mlir/Dialect/Transform/IR/TransformDialect.h"

#include <algorithm>

namespace tlsp {

void StatementFaults::reportForeign(const Statement &statement, TokenId foreign) {
  Range range = statement.range.contains(shapes.range(foreign)) ? shapes.range(foreign)
                                                                : outline.nameRange(statement);
  reader.report(LoadProblem::Kind::UnknownDialect, statement, range, "", true).subject =
      shapes.text(foreign);
}

bool StatementFaults::reportOpenRegion(const Statement &statement) {
  for (RegionId id : statement.regions) {
    if (!outline.regions[id].closed) {
      reportOpenBracket(statement, outline.regions[id].firstToken);
      openBraces.insert(outline.regions[id].range.begin);
      return true;
    }
  }
  return false;
}

void StatementFaults::reportOpenBracket(const Statement &statement, TokenId bracket) {
  reader
      .report(LoadProblem::Kind::Syntax, statement, shapes.range(bracket),
              "this '" + std::string(shapes.text(bracket)) + "' is never closed", true)
      .breaksAnyParser = true;
}

bool StatementFaults::reportUnclosed(const Statement &statement) {
  for (TokenId id : outline.ownTokens(statement)) {
    if (shapes.kind(id) == TokenKind::OpenString) {
      reader
          .report(LoadProblem::Kind::Syntax, statement, shapes.range(id),
                  "this string is never closed", true)
          .breaksAnyParser = true;
      return true;
    }
  }
  if (statement.openBracket == kNoId)
    return reportOpenRegion(statement);
  reportOpenBracket(statement, statement.openBracket);
  return true;
}

void StatementFaults::reportNameless(const Statement &statement) {
  TokenKind first = shapes.kind(statement.firstToken);
  const char *message = "expected an op here";
  if (first == TokenKind::RBrace)
    message = "this '}' closes nothing";
  else if (first == TokenKind::Block)
    message = "a region of a script has only one block";
  else if (first == TokenKind::Value)
    message = shapes.skipResults(statement.firstToken) == kNoId
                  ? "expected '=' and an op after the result names"
                  : "expected an op name after '='";
  reader.report(LoadProblem::Kind::Syntax, statement, statement.range, message, true);
}

std::string StatementFaults::mistakeInName(const Statement &statement) const {
  std::string written(outline.name(statement));
  if (written == transform::TransformDialect::kWithNamedSequenceAttrName)
    return "this is an attribute: write `module attributes {" + written + "} {`";
  bool lacksDialect = reader.fullName(statement).find('.') == std::string::npos;
  if (lacksDialect && reader.isKnownOp("transform." + written))
    return "here the op needs its dialect: transform." + written;
  bool isHalfTyped = written.ends_with('.') || (llvm::StringRef("transform").starts_with(written));
  return lacksDialect || isHalfTyped
             ? "expected an op name, such as transform.yield, and found '" + written + "'"
             : "";
}

void StatementFaults::dropProblemsAfterOpenBraces(std::size_t firstProblem) {
  auto first = reader.program.problems.begin() + static_cast<std::ptrdiff_t>(firstProblem);
  reader.program.problems.erase(std::remove_if(first, reader.program.problems.end(),
                                               [&](const LoadProblem &problem) {
                                                 Offset at = problem.span.range.begin;
                                                 auto brace = openBraces.lower_bound(at);
                                                 return brace != openBraces.begin() &&
                                                        outline.file.lineOf(*std::prev(brace)) ==
                                                            outline.file.lineOf(at);
                                               }),
                                reader.program.problems.end());
}

} // namespace tlsp

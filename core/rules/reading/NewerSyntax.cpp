#include "core/rules/reading/NewerSyntax.h"

#include "core/rules/support/OpNames.h"
#include "core/rules/support/StatementText.h"
#include "core/rules/support/Wording.h"

namespace tlsp {

/// Later versions write an op's own attributes in `<...>`, or as keywords after the operands. Gives
/// the first such attribute, if it is where MLIR 22 stopped reading.
static std::optional<TokenId> findMovedAttribute(const RuleContext &context,
                                                 const StatementText &text,
                                                 const LoadProblem &problem) {
  auto op = mlir::RegisteredOperationName::lookup(fullOpName(context.program.context, problem),
                                                  &context.program.context);
  for (TokenId id = text.name() + 1; op && id < text.size(); ++id) {
    if (text.range(id).end <= problem.span.range.begin)
      continue;
    // At a line's end, MLIR points at the last token that it could read.
    if (text.kind(id + 1) == TokenKind::Less && text.kind(id) != TokenKind::Word)
      ++id;
    bool isListed = text.kind(id) == TokenKind::Less;
    id += isListed ? (text.kind(id + 1) == TokenKind::LBrace ? 2 : 1) : 0;
    bool isOwn = llvm::any_of(op->getAttributeNames(), [&](mlir::StringAttr name) {
      return name.getValue() == llvm::StringRef(text.text(id));
    });
    return isOwn ? std::optional(id) : std::nullopt;
  }
  return std::nullopt;
}

void hintAtNewerMlir(RuleContext &context, const LoadProblem &problem, Finding &finding) {
  if (problem.upstream.empty())
    return;
  StatementText text(context.source, problem);
  std::optional<StatementText::List> types = text.resultTypes();
  std::optional<TokenId> moved = findMovedAttribute(context, text, problem);
  if (problem.opName == "transform.structured.lower_unpack" && types && types->items.size() == 5)
    finding.message += "; the fifth is from a newer MLIR";
  else if (moved && problem.kind == LoadProblem::Kind::Syntax)
    finding.message += concat(
        "; `", text.text(*moved),
        "` looks written for a newer MLIR, which moves such attributes out of the op's {...}");
  else
    return;
  // The author's own toolchain may well read it.
  if (context.targetsOtherToolchain())
    finding.severity = std::max(finding.severity, Severity::Warning);
}

} // namespace tlsp

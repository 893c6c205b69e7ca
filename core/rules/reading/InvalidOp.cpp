#include "core/ir/MlirWording.h"
#include "core/rules/reading/NewerSyntax.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/StatementText.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

namespace tlsp {

constexpr llvm::StringLiteral kHoldsSequences = "transform.with_named_sequence";

/// Gives the attribute to the `module` around a named sequence, if that is written.
static std::optional<Fix> markModule(const SourceIndex &source, mlir::Operation *sequence) {
  std::optional<Span> module = source.span(sequence->getParentOp()->getLoc());
  Span inner = source.statementSpan(sequence);
  if (!module || module->file != inner.file || source.text(*module) != "module" ||
      module->range.begin >= inner.range.begin)
    return std::nullopt;
  StatementText text(source, Span{inner.file, {module->range.begin, inner.range.begin}});
  std::size_t brace = text.findOutsideBrackets(TokenKind::LBrace);
  Range at{text.range(brace).begin, text.range(brace).begin};
  std::string added = concat("attributes {", kHoldsSequences, "} ");
  if (text.text(brace - 1) == "attributes") {
    at = {text.range(brace).end, text.range(brace).end};
    added = concat(kHoldsSequences, text.kind(brace + 1) == TokenKind::RBrace ? "" : ", ");
  }
  return Fix{concat("Add ", kHoldsSequences), true, {{at, added}}};
}

/// Rewords "operand #0 must be Transform IR handle to scf.for operations", and offers the cast.
static void explainHandleType(const SourceIndex &source, const LoadProblem &problem,
                              Finding &finding) {
  auto complaint = wording::handleTypeWanted(problem.message);
  if (!complaint || complaint->first >= problem.op->getNumOperands())
    return;
  auto [index, opName] = *complaint;
  mlir::OpOperand &operand = problem.op->getOpOperand(index);
  std::string name = source.name(operand.get());
  std::string wanted = concat("!transform.op<\"", opName, "\">");
  finding.message = concat(shortOpName(problem.opName), " needs a handle of type ", wanted,
                           ", but ", name, " is a ", operand.get().getType());

  StatementText text(source, problem);
  std::size_t types = text.findOutsideBrackets(TokenKind::Colon) + 1;
  std::optional<Range> written;
  if (auto list = text.listAt(types); list && index < list->items.size())
    written = list->items[index];
  else if (problem.op->getNumOperands() == 1 && problem.op->getNumResults() == 0)
    written = Range{text.range(types).begin, text.whole().end};
  Span use = source.operandSpan(operand);
  if (!written || written->empty() || source.text(use) != name)
    return;
  std::string cast = freshValueName(source.file(use.file), "%typed");
  std::string line = concat(cast, " = transform.cast ", name, " : ", text.slice(*written), " to ",
                            wanted, text.newLine());
  finding.fixes.push_back(
      {"Cast " + name,
       false,
       {{{text.whole().begin, text.whole().begin}, line}, {use.range, cast}, {*written, wanted}}});
}

static bool explainInvalidOp(RuleContext &context, const LoadProblem &problem) {
  if (problem.kind != LoadProblem::Kind::Invalid)
    return false;
  Finding finding = rejectionOf(context, rule::kInvalidOp, problem);
  // The verifier's "'name' op expects ..." needs its subject.
  llvm::StringRef name = wording::splitOffOpName(problem.message).first;
  if (finding.severity == Severity::Error && !name.empty())
    finding.message = shortOpName(name) + ": " + finding.message;
  if (problem.op && problem.op->getParentOp() &&
      wording::saysAny(problem.message, wording::kWithNamedSequence)) {
    finding.message =
        concat("a named sequence must lie in `module attributes {", kHoldsSequences, "}`");
    if (std::optional<Fix> fix = markModule(context.source, problem.op))
      finding.fixes.push_back(std::move(*fix));
  }
  if (problem.op)
    explainHandleType(context.source, problem, finding);
  hintAtNewerMlir(context, problem, finding);
  context.report(problem.op, std::move(finding));
  return true;
}

extern const Rule kInvalidOpRule{
    .id = rule::kInvalidOp,
    .summary = "An op parses, but MLIR's verifier rejects it.",
    .explanation = "The message is the verifier's. As with a syntax error, the rest of the file is "
                   "still checked.",
    .broken = TLSP_EXAMPLE(R"(
    %first = transform.get_result %mm[0] : (!transform.any_op) -> !transform.any_value
    %count = transform.num_associations %first : (!transform.any_value) -> !transform.param<i32>)"),
    .repaired = TLSP_EXAMPLE(R"(
    %first = transform.get_result %mm[0] : (!transform.any_op) -> !transform.any_value
    %count = transform.num_associations %first : (!transform.any_value) -> !transform.param<i64>)"),
    .turn = Turn::Last,
    .explainProblem = explainInvalidOp,
};

} // namespace tlsp

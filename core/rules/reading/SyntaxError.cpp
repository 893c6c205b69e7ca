#include "core/ir/MlirWording.h"
#include "core/rules/reading/NewerSyntax.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/StatementText.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

namespace tlsp {

/// The value in scope at `op` whose name is nearest to `name`. Only the latest few are looked at.
static std::optional<std::string> nearestValue(const SourceIndex &source, mlir::Operation *op,
                                               std::string_view name) {
  constexpr unsigned kMostOps = 200;
  // Short names such as `%0` all lie close to each other.
  NearestName nearest(name, std::min<unsigned>(2, (name.size() - 1) / 3));
  auto consider = [&](mlir::ValueRange values) {
    for (mlir::Value value : values)
      if (std::string_view known = source.text(source.definitionSpan(value)); known != name)
        nearest.consider(known);
  };
  for (unsigned seen = 0; op && op->getBlock(); op = op->getParentOp()) {
    consider(op->getBlock()->getArguments());
    for (mlir::Operation *earlier = op->getPrevNode(); earlier && ++seen < kMostOps;
         earlier = earlier->getPrevNode())
      consider(earlier->getResults());
  }
  return nearest.best();
}

/// Only the first use of an undefined name is reported; a placeholder before it serves the others.
static void renameLaterUses(const SourceIndex &source, const LoadProblem &problem, Fix &fix) {
  std::string meant = fix.edits.front().text;
  for (mlir::Operation *op = problem.op->getPrevNode(); op; op = op->getPrevNode()) {
    if (op->getNumResults() != 1 || source.definitionSpan(op->getResult(0)) != problem.span)
      continue;
    for (mlir::OpOperand &use : op->getUses()) {
      Span span = source.operandSpan(use);
      TextEdit edit{span.range, meant};
      if (source.text(span) == source.text(problem.span) && !llvm::is_contained(fix.edits, edit))
        fix.edits.push_back(std::move(edit));
    }
    return;
  }
}

static bool explainSyntaxError(RuleContext &context, const LoadProblem &problem) {
  if (problem.kind != LoadProblem::Kind::Syntax)
    return false;
  Finding finding = rejectionOf(context, rule::kSyntaxError, problem);
  std::string_view name = context.source.text(problem.span);
  if (finding.severity == Severity::Error &&
      wording::saysAny(problem.message, wording::kUndeclaredValue) && name.starts_with('%')) {
    finding.message = concat(name, " is not defined");
    if (std::optional<std::string> meant = nearestValue(context.source, problem.op, name)) {
      suggestName(finding, problem.span.range, *meant);
      renameLaterUses(context.source, problem, finding.fixes.back());
    }
  }
  // What is missing at the end of a statement is blamed on its last character.
  if (problem.span.range.size() == 1 && problem.span.range.end == problem.statement.end) {
    StatementText text(context.source, problem);
    finding.span = text.span(text.size() - 1);
  }
  hintAtNewerMlir(context, problem, finding);
  context.report(problem.op, std::move(finding));
  return true;
}

extern const Rule kSyntaxErrorRule{
    .id = rule::kSyntaxError,
    .summary = "MLIR cannot parse a statement.",
    .explanation =
        "Only that statement is lost: the rest of the file is still checked, and the script runs "
        "as far as the statement. In a file that is written for another toolchain, payload that "
        "does not parse is info, and the script is analysed alone.",
    .broken = TLSP_EXAMPLE(R"(
    transform.apply_cse %fn : !transform.any_op)"),
    .repaired = TLSP_EXAMPLE(R"(
    transform.apply_cse to %fn : !transform.any_op)"),
    .turn = Turn::Last,
    .explainProblem = explainSyntaxError,
};

} // namespace tlsp

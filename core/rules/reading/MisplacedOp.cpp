#include "core/ir/MlirWording.h"
#include "core/ir/ScriptOps.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Scripts.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"

namespace tlsp {

static std::string describe(const LoadProblem &problem) {
  llvm::StringRef name = problem.opName;
  llvm::StringRef parent = problem.subject;
  std::string op = shortOpName(name);
  if (name.starts_with("transform.apply_patterns."))
    return op + " only lists patterns: put it inside `transform.apply_patterns to %handle { ... }`";
  if (name.starts_with("transform.apply_conversion_patterns."))
    return op + " only describes a conversion: put it in the right region of "
                "`transform.apply_conversion_patterns`";
  if (parent == "transform.apply_patterns" || parent == "transform.apply_conversion_patterns")
    return concat(op, " is no pattern, so it cannot stand in ", shortOpName(parent),
                  ": move it before or after that op");
  if (name == "arith.constant")
    return "arith.constant is a payload op and cannot stand in a script: use "
           "transform.param.constant";
  if (!name.starts_with("transform.") && name.contains('.'))
    return op + " is a payload op and cannot stand in a script: move it into a function";
  if (parent == "transform.match.structured")
    return op + " is no match op, so it cannot stand in match.structured: move it after that op";
  if (!problem.message.empty())
    return concat(op, " cannot stand here: ", tidyMessage(problem.message));
  return concat(op, " cannot stand in ", shortOpName(parent));
}

static bool explainMisplacedOp(RuleContext &context, const LoadProblem &problem) {
  if (problem.kind != LoadProblem::Kind::Misplaced)
    return false;
  Finding finding = findingOf(rule::kMisplacedOp, Severity::Error, problem);
  finding.message = describe(problem);
  context.report(problem.op, std::move(finding));
  return true;
}

/// The interpreter notices only when a candidate gets as far as the op, and `collect_matching` then
/// crashes. So the finding stands against the caller, where a run stops.
static void checkMatcher(RuleContext &context, mlir::Operation *caller,
                         transform::NamedSequenceOp matcher) {
  for (mlir::Operation &op : matcher.getBody().front().without_terminator()) {
    if (llvm::isa<transform::MatchOpInterface>(op))
      continue;
    Span name = context.source.nameSpan(&op);
    Finding finding{rule::kMisplacedOp, Severity::Error, name,
                    concat(displayName(&op), " is no match op, so it cannot stand in the matcher @",
                           matcher.getSymName(), ": ",
                           writtenName(&op) == "transform.structured.match"
                               ? "test the candidate with transform.match.operation_name"
                               : "move it to the action")};
    relate(finding, context.source.nameSpan(caller), "used as a matcher here");
    finding.upstream = {{MlirDiagnostic::Kind::Error, name, wording::kNoMatchOp.str()}};
    context.report(caller, std::move(finding));
  }
}

static void checkMatchers(RuleContext &context) {
  mlir::SymbolTableCollection symbols;

  forEachScriptOp(context.program, [&](mlir::Operation *op) {
    for (mlir::SymbolRefAttr name : matchersOf(op)) {
      auto matcher = symbols.lookupNearestSymbolFrom<transform::NamedSequenceOp>(op, name);
      if (matcher && !matcher.isExternal())
        checkMatcher(context, op, matcher);
    }
  });
}

extern const Rule kMisplacedOpRule{
    .id = rule::kMisplacedOp,
    .summary = "An op stands where it cannot run.",
    .explanation =
        "A sequence holds transform ops only, and `mlir-opt` crashes on a payload op there. "
        "Pattern ops belong inside `transform.apply_patterns`, and nothing else does. A matcher "
        "holds only match ops, which `transform.structured.match` is not.",
    .broken = TLSP_EXAMPLE(R"(
    transform.apply_patterns.canonicalization)"),
    .repaired = TLSP_EXAMPLE(R"(
    transform.apply_patterns to %fn {
      transform.apply_patterns.canonicalization
    } : !transform.any_op)"),
    .explainProblem = explainMisplacedOp,
    .checkScript = checkMatchers,
};

} // namespace tlsp

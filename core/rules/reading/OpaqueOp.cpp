#include "core/rules/support/Example.h"
#include "core/rules/support/OpNames.h"
#include "core/rules/support/Wording.h"

namespace tlsp {

/// `transform.iree` for `transform.iree.match.dims_equal` and `transform.apply_patterns.iree.x`.
static std::string familyOf(llvm::StringRef name) {
  if (!name.consume_front("transform."))
    return name.split('.').first.str();
  if (!name.consume_front("apply_patterns."))
    name.consume_front("apply_conversion_patterns.");
  return name.contains('.') ? concat("transform.", name.split('.').first) : "transform";
}

/// Whether we have ops whose names differ from this one only after the last dot.
static bool isUpstreamFamily(mlir::MLIRContext &context, llvm::StringRef name) {
  llvm::StringRef family = name.rsplit('.').first;
  return family.contains('.') &&
         llvm::any_of(context.getRegisteredOperations(), [&](mlir::RegisteredOperationName op) {
           return op.getStringRef().rsplit('.').first == family;
         });
}

static bool explainOpaqueOp(RuleContext &context, const LoadProblem &problem) {
  bool isOp = problem.kind == LoadProblem::Kind::UnknownOp;
  if (!isOp && problem.kind != LoadProblem::Kind::UnknownDialect)
    return false;
  std::string name = isOp ? fullOpName(context.program.context, problem) : problem.subject;
  std::string family = familyOf(llvm::StringRef(name).ltrim("#!"));
  if (context.program.inputs.settings.consumedOperands.contains(name) ||
      !context.firstTime(concat(rule::kOpaqueOp, family)))
    return true;

  std::string message = name + " is not known here";
  if (!problem.inScript)
    message += ", so the script is analysed without the payload; to run on it, name your *-opt "
               "with --driver";
  else if (isOp)
    message += concat(
        isUpstreamFamily(context.program.context, name) ? ", and may be from a newer MLIR" : "",
        ": such ops are assumed to consume nothing, and a run stops at them; to teach the tool, "
        "name your *-opt with --driver, or your .td files in .transform-lsp.json");
  else
    message +=
        ", so a run stops at the ops that use it; to teach the tool, name your *-opt with --driver";
  Finding finding{rule::kOpaqueOp, Severity::Info, problem.span, std::move(message)};
  finding.upstream = problem.upstream;
  context.report(problem.op, std::move(finding));
  return true;
}

extern const Rule kOpaqueOpRule{
    .id = rule::kOpaqueOp,
    .severity = Severity::Info,
    .summary = "The file uses ops, types or attributes that this build does not have.",
    .explanation =
        "An unknown transform op still defines and uses handles, but it is assumed to consume "
        "nothing, and a run stops at it. With unknown payload the script is analysed alone. This "
        "is said of the first such op of each dialect.\n\n"
        "Name your project's `*-opt` with `--driver`, and it runs them. [Your own "
        "ops](your-own-ops.md) has the other ways.",
    .broken = TLSP_EXAMPLE(R"(
    transform.acme.prefetch %mm distance = 2 : !transform.any_op)"),
    .repaired = TLSP_EXAMPLE(R"(
    transform.annotate %mm "acme.prefetch" : !transform.any_op)"),
    .turn = Turn::Last,
    .explainProblem = explainOpaqueOp,
};

} // namespace tlsp

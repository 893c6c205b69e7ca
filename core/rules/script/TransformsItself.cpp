#include "core/ir/ScriptOps.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Failures.h"
#include "core/rules/support/StatementText.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"

namespace tlsp {

static bool refusesItsOwnModule(mlir::Operation *op) {
  return llvm::isa<transform::ApplyRegisteredPassOp, transform::ApplyPatternsOp,
                   transform::ApplyConversionPatternsOp,
                   transform::ApplyCommonSubexpressionEliminationOp,
                   transform::ApplyDeadCodeEliminationOp>(op);
}

static Prediction describe(const RuleContext &context, mlir::Operation *op) {
  Span operand = context.source.operandSpan(op->getOpOperand(0));
  std::string name = context.source.name(op->getOperand(0));
  Finding finding{rule::kTransformsItself, Severity::Error, operand,
                  concat(displayName(op), " cannot run on ", name,
                         ", the module that holds this script; apply it to the functions, or put "
                         "the payload in a module or file of its own")};
  std::string type = concat(op->getOperand(0).getType());
  if (type == "!transform.any_op" && context.source.text(operand) == name) {
    StatementText text(context.source, op);
    std::string functions = freshValueName(context.source.file(operand.file), "%functions");
    std::string match = concat(functions, R"( = transform.structured.match ops{["func.func"]} in )",
                               name, " : (", type, ") -> ", type, text.newLine());
    finding.fixes.push_back(
        {"Apply it to the functions",
         false,
         {{{text.whole().begin, text.whole().begin}, match}, {operand.range, functions}}});
  }
  return {Prediction::Effect::Fails, std::move(finding)};
}

static void checkTransformsItself(RuleContext &context) {
  const Program &program = context.program;
  if (!program.hasPayload || program.inputs.payload || program.inputs.runLine.copiesScript ||
      !program.inputs.settings.rootTag.empty() || context.mayBeRunOtherwise())
    return;
  for (mlir::Operation *entry : program.entries) {
    if (entry->getNumRegions() == 0 || entry->getRegion(0).getNumArguments() == 0)
      continue;
    for (mlir::Operation *user : entry->getRegion(0).getArgument(0).getUsers())
      if (refusesItsOwnModule(user) && context.source.nameSpan(user).file == kMainFile)
        guessFrom(context, user, describe(context, user));
  }
}

static std::optional<Prediction> predictTransformsItself(RuleContext &context,
                                                         const RunningStep &step) {
  if (refusesItsOwnModule(step.op))
    for (mlir::Operation *target : step.operands[0].ops)
      if (target->isAncestor(step.op))
        return describe(context, step.op);
  return std::nullopt;
}

extern const Rule kTransformsItselfRule{
    .id = rule::kTransformsItself,
    .summary = "A pass or patterns are applied to the module that holds the script.",
    .explanation =
        "When script and payload share a file, the entry point's argument is the module around "
        "both, and MLIR refuses to rewrite a script that is running. Apply the step to the "
        "functions. For a pass that needs a module, wrap the payload in its own `module` and match "
        "that, or use `--payload`.",
    .broken = TLSP_EXAMPLE(R"(
    transform.apply_cse to %root : !transform.any_op)"),
    .repaired = TLSP_EXAMPLE(R"(
    transform.apply_cse to %fn : !transform.any_op)"),
    .checkScript = checkTransformsItself,
    .watchRun = [](RuleContext &context) { return watchFor(context, predictTransformsItself); },
};

} // namespace tlsp

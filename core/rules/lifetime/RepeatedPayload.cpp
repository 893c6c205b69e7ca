#include "core/ir/ScriptOps.h"
#include "core/lifetime/Lifetimes.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Failures.h"
#include "core/rules/support/StatementText.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"

namespace tlsp {
namespace {

/// The step that gave the handle its list of ops, seen through those that pass a list on.
mlir::Operation *listMaker(mlir::Value handle) {
  mlir::Operation *op = handle.getDefiningOp();
  while (llvm::isa_and_nonnull<transform::CastOp, transform::SelectOp>(op))
    op = op->getOperand(0).getDefiningOp();
  return op;
}

/// Why a list of this op's making can repeat; empty if there is nothing to say.
std::string whyItRepeats(const SourceIndex &source, mlir::Operation *maker) {
  if (llvm::isa<transform::GetParentOp>(maker))
    return concat("get_parent_op gives one parent for each op of ",
                  source.name(maker->getOperand(0)));
  if (llvm::isa<transform::MergeHandlesOp>(maker))
    return "merge_handles joins handles that overlap";
  if (llvm::isa<transform::ReplicateOp>(maker))
    return "replicate repeats it";
  return "";
}

std::optional<TextEdit> addDeduplicate(const SourceIndex &source, mlir::Operation *maker) {
  const StatementText text(source, maker);
  if (text.kind(text.name()) != TokenKind::Word || text.find("deduplicate") != text.size())
    return std::nullopt;
  const auto after = [&](std::size_t token, const char *inserted) {
    return TextEdit{{text.range(token).end, text.range(token).end}, inserted};
  };
  if (llvm::isa<transform::MergeHandlesOp>(maker))
    return after(text.name(), " deduplicate");
  if (!llvm::isa<transform::GetParentOp>(maker))
    return std::nullopt;
  const std::size_t next = text.afterUse(text.name() + 1);
  if (text.kind(next) != TokenKind::LBrace)
    return after(next - 1, " {deduplicate}");
  return after(next, text.kind(next + 1) == TokenKind::RBrace ? "deduplicate" : "deduplicate, ");
}

Fix deduplicate(const SourceIndex &source, mlir::OpOperand &operand, mlir::Operation *maker) {
  const Span at = source.operandSpan(operand);
  if (maker && source.nameSpan(maker).file == at.file) {
    // Other users may count on the list as it is.
    if (std::optional<TextEdit> edit = addDeduplicate(source, maker))
      return {"Add deduplicate to " + displayName(maker),
              maker->getResult(0) == operand.get() && operand.get().hasOneUse(),
              {std::move(*edit)}};
  }
  const StatementText user(source, operand.getOwner());
  const std::string name = freshValueName(source.file(at.file), "%unique");
  const Offset start = user.whole().begin;
  return {concat("Remove the repeats from ", source.name(operand.get()), " first"),
          false,
          {{{start, start},
            concat(name, " = transform.merge_handles deduplicate ", source.name(operand.get()),
                   " : ", operand.get().getType(), user.newLine())},
           {at.range, name}}};
}

/// `what` is the op or value that is listed more than once.
Finding repeatFinding(const SourceIndex &source, mlir::OpOperand &operand, mlir::Operation *maker,
                      const std::string &what) {
  const std::string name = source.name(operand.get());
  Finding finding{rule::kRepeatedPayload, Severity::Warning, source.operandSpan(operand),
                  concat(displayName(operand.getOwner()), " consumes ", name, ", which lists ",
                         what, " more than once")};
  const std::string why = maker ? whyItRepeats(source, maker) : "";
  if (!why.empty()) {
    finding.message += ": " + why;
    relate(finding, source.nameSpan(maker), "the repeats come from here");
  } else {
    relate(finding, source.definitionSpan(operand.get()), name + " is defined here");
  }
  finding.fixes.push_back(deduplicate(source, operand, maker));
  return finding;
}

Finding nestingFinding(const SourceIndex &source, mlir::OpOperand &operand,
                       const PayloadNote &outer, const PayloadNote &inner) {
  const std::string name = source.name(operand.get());
  Finding finding{rule::kRepeatedPayload, Severity::Error, source.operandSpan(operand),
                  concat(displayName(operand.getOwner()), " consumes ", name, ", which lists the ",
                         outer.opName, " before the ", inner.opName,
                         " inside it; put inner ops first, or transform them apart")};
  relate(finding, source.definitionSpan(operand.get()), name + " is defined here");
  relate(finding, outer.source, concat("the outer ", outer.opName, " comes from here"));
  relate(finding, inner.source, concat("the inner ", inner.opName, " comes from here"));
  return finding;
}

void checkRepeatedPayload(RuleContext &context) {
  for (const auto &[operand, maker] : context.lifetimes.repeatedOperands) {
    const bool isValue = handleKind(operand->get().getType()) == HandleKind::Value;
    // Two value handles with one defining op need not hold the same result.
    if (!isValue)
      context.guess(operand->getOwner(), repeatFinding(context.source, *operand, maker, "an op"));
  }
}

class RepeatObserver : public RuleObserver {
public:
  using RuleObserver::RuleObserver;

  void afterStep(const RunningStep &step, const StepResult &result) override {
    if (!result.failure || !result.failure->repeated)
      return;
    const RepeatedPayload &repeated = *result.failure->repeated;
    mlir::OpOperand &operand = *repeated.operand;
    Finding finding;
    if (repeated.nested) {
      finding = nestingFinding(source, operand, repeated.first, *repeated.nested);
    } else {
      const bool isValue = handleKind(operand.get().getType()) == HandleKind::Value;
      finding = repeatFinding(source, operand, listMaker(operand.get()),
                              (isValue ? "a value of the " : "the same ") + repeated.first.opName);
      relate(finding, repeated.first.source,
             concat("the ", repeated.first.opName, " comes from here"));
    }
    reportFailure(context, step, *result.failure, std::move(finding));
  }
};

} // namespace

extern const Rule kRepeatedPayloadRule{
    .id = rule::kRepeatedPayload,
    .summary = "A consumed handle lists one op twice, or an op before one inside it.",
    .explanation =
        "The step would erase the op and then come to it again, so the interpreter refuses. "
        "`get_parent_op` and `merge_handles` keep repeats unless they are given `deduplicate`. "
        "Without a run, only the merge of a handle with itself or with a copy is reported.",
    .broken = TLSP_EXAMPLE(R"(
    %ops = transform.structured.match ops{["linalg.fill", "linalg.matmul"]} in %fn
      : (!transform.any_op) -> !transform.any_op
    %parent = transform.get_parent_op %ops : (!transform.any_op) -> !transform.any_op
    %clean = transform.apply_registered_pass "cse" to %parent
      : (!transform.any_op) -> !transform.any_op)"),
    .repaired = TLSP_EXAMPLE(R"(
    %ops = transform.structured.match ops{["linalg.fill", "linalg.matmul"]} in %fn
      : (!transform.any_op) -> !transform.any_op
    %parent = transform.get_parent_op %ops {deduplicate} : (!transform.any_op) -> !transform.any_op
    %clean = transform.apply_registered_pass "cse" to %parent
      : (!transform.any_op) -> !transform.any_op)"),
    .turn = Turn::First,
    .checkScript = checkRepeatedPayload,
    .watchRun = makeObserver<RepeatObserver>,
};

} // namespace tlsp

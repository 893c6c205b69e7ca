#include "core/rules/support/Example.h"
#include "core/rules/support/Failures.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"

namespace tlsp {

static std::string describe(const Payload &payload) {
  if (payload.empty())
    return "nothing";
  if (payload.ops.empty())
    return countOf(payload.size(), payload.values.empty() ? "parameter" : "value");
  OpCounts counts;
  for (mlir::Operation *op : payload.ops)
    counts.add(op->getName().getStringRef());
  return listOf(counts.sorted());
}

static std::optional<Prediction> predictSplitCount(RuleContext &context, const RunningStep &step) {
  auto split = llvm::dyn_cast<mlir::transform::SplitHandleOp>(step.op);
  if (!split)
    return std::nullopt;
  const Payload &held = step.operands[0];
  bool tooMany = held.size() > split->getNumResults();
  if (held.size() == split->getNumResults() || (tooMany && split.getOverflowResult()))
    return std::nullopt;
  Finding finding{rule::kSplitCount, Severity::Error, context.source.nameSpan(split),
                  concat("split_handle has ", countOf(split->getNumResults(), "result"), ", but ",
                         context.source.name(split.getHandle()), " holds ", describe(held),
                         "; give it one result for each, or add ",
                         tooMany ? concat("{overflow_result = ", split->getNumResults() - 1, "}")
                                 : "{fail_on_payload_too_small = false}")};
  for (auto [index, op] : llvm::enumerate(llvm::ArrayRef(held.ops).take_front(8)))
    relate(finding, context.source.span(op->getLoc()), concat("op ", index, ": ", op->getName()));
  return Prediction{Prediction::Effect::Fails, std::move(finding)};
}

extern const Rule kSplitCountRule{
    .id = rule::kSplitCount,
    .summary = "`split_handle` has more or fewer results than its handle holds.",
    .explanation = "The message lists what the handle holds, and links each op in the order in "
                   "which the results would get them.",
    .broken = TLSP_EXAMPLE(R"(
    %ops = transform.structured.match interface{LinalgOp} in %fn
      : (!transform.any_op) -> !transform.any_op
    %fill, %product, %bias = transform.split_handle %ops
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op))"),
    .repaired = TLSP_EXAMPLE(R"(
    %ops = transform.structured.match interface{LinalgOp} in %fn
      : (!transform.any_op) -> !transform.any_op
    %fill, %product = transform.split_handle %ops
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op))"),
    .holdsForDrivers = true,
    .watchRun = [](RuleContext &context) { return watchFor(context, predictSplitCount); },
};

} // namespace tlsp

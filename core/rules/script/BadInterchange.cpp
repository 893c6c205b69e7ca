#include "core/ir/MlirWording.h"
#include "core/ir/ScriptOps.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Failures.h"
#include "core/rules/support/Scripts.h"
#include "core/rules/support/Sizes.h"
#include "core/rules/support/StatementText.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

namespace tlsp {

namespace {

using Order = llvm::SmallVector<std::int64_t>;

/// Whether it lists each number from `first` on once.
bool isPermutation(Order order, std::int64_t first = 0) {
  llvm::sort(order);
  return llvm::all_of(order, [&](std::int64_t index) { return index == first++; });
}

/// The permutation that was likely meant: one that counts from 1, or leaves dimensions out.
std::optional<Order> repair(Order order) {
  if (order.size() > 1 && isPermutation(order, 1)) {
    for (std::int64_t &index : order)
      --index;
    return order;
  }
  // Past two missing dimensions, a wrong number is the likelier mistake.
  std::int64_t last = std::min<std::int64_t>(*llvm::max_element(order), std::ssize(order) + 1);
  for (std::int64_t index = 0; index < last; ++index)
    if (!llvm::is_contained(order, index))
      order.push_back(index);
  return isPermutation(order) ? std::optional(order) : std::nullopt;
}

Finding describe(const SourceIndex &source, Span list, std::string_view keyword,
                 const Order &order) {
  Finding finding{rule::kBadInterchange, Severity::Error, list,
                  concat(keyword, " ", bracketed(order),
                         " is no permutation: it must list each dimension once, counting from 0")};
  std::optional<Order> meant = repair(order);
  if (meant && source.text(list).starts_with('['))
    suggestName(finding, list.range, bracketed(*meant));
  return finding;
}

/// Other ops have a verifier that notices.
bool explainBadInterchange(RuleContext &context, const LoadProblem &problem) {

  if (problem.kind != LoadProblem::Kind::Invalid || !problem.inScript ||
      !wording::saysAny(problem.message, wording::kInterchange, wording::kPermutation))
    return false;
  StatementText text(context.source, problem);
  for (std::string_view keyword : {"interchange", "iterator_interchange", "outer_perm",
                                   "inner_perm", "matmul_inner_dims_order", "transpose"}) {
    std::optional<StatementText::List> list = text.listAfter(keyword);
    Order order;
    auto read = [&](Range item) {
      return llvm::to_integer(text.slice(item), order.emplace_back());
    };
    if (!list || !llvm::all_of(list->items, read) || isPermutation(order))
      continue;
    Finding finding = describe(context.source, {problem.span.file, list->range}, keyword, order);
    finding.upstream = problem.upstream;
    context.report(problem.op, std::move(finding));
    return true;
  }
  return false;
}

Order interchangeOf(mlir::Operation *op) {
  return isTransformOp(op, "structured.tile_using_for") ? integersOf(op, "interchange") : Order();
}

std::optional<Prediction> judgeBadInterchange(RuleContext &context, mlir::Operation *op) {
  Order order = interchangeOf(op);
  if (isPermutation(order))
    return std::nullopt;
  return Prediction{
      Prediction::Effect::Fails,
      describe(context.source, listSpan(context.source, op, "interchange"), "interchange", order)};
}

void checkBadInterchange(RuleContext &context) {
  forEachScriptOp(context.program, [&](mlir::Operation *op) {
    if (std::optional<Prediction> prediction = judgeBadInterchange(context, op))
      guessFrom(context, op, std::move(*prediction));
  });
}

std::optional<Prediction> predictBadInterchange(RuleContext &context, const RunningStep &step) {
  Order order = interchangeOf(step.op);
  if (order.empty() || step.operands[0].ops.empty())
    return std::nullopt;
  if (std::optional<Prediction> prediction = judgeBadInterchange(context, step.op))
    return prediction;
  for (mlir::Operation *target : step.operands[0].ops) {
    std::size_t loops = loopCountOf(target).value_or(0);
    for (std::int64_t index : llvm::ArrayRef(order).take_front(loops))
      if (std::cmp_greater_equal(index, loops))
        return predictionAbout(context, target, Prediction::Effect::Crashes, rule::kBadInterchange,
                               listSpan(context.source, step.op, "interchange"),
                               concat("interchange names dimension ", index, ", but the ",
                                      target->getName(), " has only ", countOf(loops, "loop")));
  }
  return std::nullopt;
}

} // namespace

extern const Rule kBadInterchangeRule{
    .id = rule::kBadInterchange,
    .summary = "An interchange is no permutation.",
    .explanation = "It lists each dimension once, counting from 0. Otherwise `tile_using_for` "
                   "fails without a word, or crashes.",
    .broken = TLSP_EXAMPLE(R"(
    %tile, %loops:2 = transform.structured.tile_using_for %mm tile_sizes [8, 8] interchange = [2, 1]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op))"),
    .repaired = TLSP_EXAMPLE(R"(
    %tile, %loops:2 = transform.structured.tile_using_for %mm tile_sizes [8, 8] interchange = [1, 0]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op))"),
    .explainProblem = explainBadInterchange,
    .checkScript = checkBadInterchange,
    .watchRun = [](RuleContext &context) { return watchFor(context, predictBadInterchange); },
};

} // namespace tlsp

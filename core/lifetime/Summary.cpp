#include "core/lifetime/Summary.h"

#include "core/lifetime/Results.h"

namespace tlsp::lifetime {
namespace {

using Relation = RelativeOps::Relation;

constexpr std::size_t kMaxConsumptions = 32;
constexpr std::size_t kMaxOpsInResult = 8;

} // namespace

void SummaryBuilder::addArgument(const Contents &contents) {
  arguments.push_back(contents.ops.empty() ? nullptr : contents.ops.front());
}

std::optional<RelativeOps> SummaryBuilder::describe(const AbstractOp *op) const {
  const auto found = llvm::find_if(arguments, [&](const AbstractOp *argument) {
    return argument && argument->root == op->root;
  });
  if (found == arguments.end())
    return std::nullopt;
  const AbstractOp *argument = *found;
  const auto as = [&](Relation relation) {
    return RelativeOps{static_cast<unsigned>(found - arguments.begin()), relation, op->opClass};
  };
  if (op == argument)
    return as(Relation::Same);
  if (isPartOf(op, argument))
    return as(Relation::Part);
  if (liesWithin(op, argument))
    return as(op->born ? Relation::MadeInside : Relation::FoundInside);
  if (descendsFrom(op, argument))
    return as(Relation::MadeBeside);
  if (op->whole->around)
    return as(Relation::Parent);
  return std::nullopt;
}

void SummaryBuilder::addConsumption(const Contents &consumed, mlir::OpOperand &operand,
                                    llvm::ArrayRef<mlir::Operation *> calls) {
  for (const AbstractOp *op : consumed.ops) {
    if (op->born || summary.consumptions.size() == kMaxConsumptions)
      continue;
    const std::optional<RelativeOps> ops = describe(op);
    if (ops && llvm::none_of(summary.consumptions,
                             [&](const Summary::Consumption &known) { return known.ops == *ops; }))
      summary.consumptions.push_back(
          {*ops, &operand, llvm::to_vector<1>(calls.take_front(kMaxCalls))});
  }
}

Summary SummaryBuilder::finish(llvm::ArrayRef<Contents> results, std::size_t cost) {
  for (const Contents &result : results) {
    auto &described = summary.results.emplace_back();
    for (const AbstractOp *op : result.ops)
      if (const std::optional<RelativeOps> ops = describe(op);
          ops && described.size() < kMaxOpsInResult && !llvm::is_contained(described, *ops))
        described.push_back(*ops);
  }
  summary.cost = cost;
  return std::move(summary);
}

Contents instantiate(const RelativeOps &ops, llvm::ArrayRef<Contents> arguments, Handles &handles) {
  if (ops.argument >= arguments.size())
    return {};
  PayloadModel &model = handles.model;
  Contents contents = mapOps(arguments[ops.argument], [&](AbstractOp *argument) {
    const bool tellsMore = ops.opClass.names->isNamed() || ops.opClass.filter;
    switch (ops.relation) {
    case Relation::Same:
      break;
    case Relation::Part:
      return model.part(argument, tellsMore ? ops.opClass : argument->opClass);
    case Relation::FoundInside:
      return model.found(argument, ops.opClass);
    case Relation::MadeInside:
      return model.madeInside(argument, ops.opClass, false);
    case Relation::MadeBeside:
      return model.madeBeside(argument, tellsMore ? ops.opClass : argument->opClass);
    case Relation::Parent:
      return model.parentOf(argument, {.names = ops.opClass.names});
    }
    return argument;
  });
  // A summary leaves out too much for anything certain to follow from it.
  contents.mayHaveFailed = true;
  if (ops.relation != Relation::Same)
    for (AbstractOp *op : contents.ops)
      op->sureDepth = op->depth;
  return contents;
}

} // namespace tlsp::lifetime

#include "core/ir/OpaqueOp.h"
#include "core/ir/ScriptOps.h"
#include "core/lifetime/Results.h"
#include "core/lifetime/ScriptWalker.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"

namespace tlsp::lifetime {
namespace {

using Values = std::vector<Contents>;

/// A callee is walked again at a call only within these limits.
constexpr std::size_t kMaxCalleeCost = 500;
constexpr std::size_t kMaxCallDepth = 32;
constexpr std::size_t kMaxStepsInCallees = 50'000;

/// For values that a failure or a region that never ran may have left empty.
Values mayBeEmpty(Values values) {
  for (Contents &contents : values) {
    contents.filledIn = 0;
    contents.mayHaveFailed = true;
  }
  return values;
}

/// Adds what one branch yields to what the others do.
void join(Values &results, const Values &branch) {
  results.resize(std::max(results.size(), branch.size()));
  for (const auto [result, yielded] : llvm::zip(results, branch))
    result.append(yielded);
}

/// Whether a `foreach` over it is likely to run twice. A module has one function of a name.
bool mayHoldSeveral(const Contents &contents) {
  if (contents.ops.size() != 1)
    return !contents.single;
  const OpClass &opClass = contents.ops.front()->opClass;
  const bool isOneFunction =
      opClass.names->only(kFunction) && opClass.filter && opClass.filter.contains("sym_name");
  return !contents.single && !isOneFunction;
}

} // namespace

std::optional<Values> ScriptWalker::followControlFlow(mlir::Operation *op, bool lenient) {
  const llvm::StringRef name = op->getName().getStringRef();
  if (auto include = llvm::dyn_cast<transform::IncludeOp>(op)) {
    Values results = call(op, include.getTarget(), operandContents(op), suppressesFailures(op));
    return lenient ? mayBeEmpty(std::move(results)) : results;
  }
  if (llvm::isa<transform::ForeachMatchOp, transform::CollectMatchingOp>(op))
    return walkMatchers(op);
  if (op->getNumRegions() == 0)
    return std::nullopt;
  if (!op->getRegion(0).empty()) {
    if (llvm::isa<transform::ForeachOp>(op))
      return walkForeach(op, lenient);
    if (llvm::isa<transform::SequenceOp>(op) || name == "transform.with_pdl_patterns" ||
        name == "transform.match.structured")
      return walkSequence(op, lenient);
  }
  Values results = walkBranches(op, lenient);
  if (llvm::isa<transform::AlternativesOp>(op) || name == "transform.tune.alternatives")
    return results;
  // The regions hold patterns, or nothing is known of how the op runs them.
  return std::nullopt;
}

void ScriptWalker::makeConditional(std::size_t first, mlir::Operation *op) {
  for (const HandleId id : llvm::drop_begin(handles.invalidations, first)) {
    Handle &handle = handles.all[id];
    if (handle.inScope && handle.invalidation && handle.invalidation->certain) {
      handle.invalidation->certain = false;
      handle.invalidation->condition = op;
    }
  }
}

Values ScriptWalker::walkSequence(mlir::Operation *op, bool lenient) {
  Values arguments = op->getNumOperands() ? operandContents(op) : Values{payloadRoot()};
  const bool suppresses = suppressesFailures(op);
  const bool isMatch = isTransformOp(op, "match.structured");
  if (isMatch && !suppresses)
    handles.narrow(arguments.front(), context.classes.implementing(MatchedInterface::Linalg));

  const std::size_t first = handles.invalidations.size();
  Values results =
      walkBlock(op->getRegion(0).front(), std::move(arguments), suppresses && !isMatch);
  // A failure may end the body early while the script goes on.
  if (lenient && !suppresses)
    makeConditional(first, op);
  return lenient || (suppresses && isMatch) ? mayBeEmpty(std::move(results)) : results;
}

Values ScriptWalker::walkForeach(mlir::Operation *op, bool lenient) {
  const Values targets = operandContents(op);
  const bool runs = llvm::all_of(targets, [&](const Contents &c) { return handles.isFilled(c); });
  const bool repeats = llvm::none_of(targets, [](const Contents &c) { return c.single; });
  const bool likelyRepeats = llvm::all_of(targets, mayHoldSeveral);
  Values elements;
  for (const Contents &target : targets) {
    Contents element = mapOps(target, [&](AbstractOp *whole) {
      return target.single ? whole : handles.model.part(whole, whole->opClass);
    });
    element.single = true;
    // An earlier iteration may have changed the payload, but the element was in the handle.
    element.filledIn = handles.era();
    elements.push_back(std::move(element));
  }

  const std::size_t first = handles.invalidations.size();
  const unsigned start = handles.clock;
  Values results = walkBlock(op->getRegion(0).front(), std::move(elements), false);

  // The next iteration finds dead whatever this one killed outside the body.
  for (const HandleId id : llvm::drop_begin(handles.invalidations, first)) {
    Handle &handle = handles.all[id];
    if (!likelyRepeats || !handle.inScope || !handle.invalidation)
      continue;
    handle.killingLoop = op;
    for (const auto &[use, when] : llvm::reverse(handle.uses)) {
      if (when <= start)
        break;
      StaticStaleUse stale = handles.explain(handle);
      stale.loop = op;
      stale.invalidation.certain = false;
      reportStale(*use, std::move(stale));
    }
  }
  if (lenient || !runs)
    makeConditional(first, op);
  for (Contents &result : results)
    result.single = result.single && !repeats;
  return lenient || !runs ? mayBeEmpty(std::move(results)) : results;
}

Values ScriptWalker::walkBranches(mlir::Operation *op, bool lenient) {
  const bool clonesScope = llvm::isa<transform::AlternativesOp>(op);
  Values results;
  std::vector<std::pair<HandleId, Handle>> killed;
  const std::size_t first = handles.invalidations.size();
  for (mlir::Region &region : op->getRegions()) {
    for (mlir::Block &block : region) {
      Values arguments;
      if (clonesScope) {
        const Contents scope =
            op->getNumOperands() ? handles.contents(op->getOperand(0)) : payloadRoot();
        Contents clone = mapOps(scope, [&](AbstractOp *original) {
          return original->successor = handles.model.madeBeside(original, original->opClass);
        });
        clone.filledIn = scope.filledIn;
        clone.single = scope.single;
        arguments = {std::move(clone)};
      }
      join(results, walkBlock(block, std::move(arguments), lenient || llvm::isa<OpaqueOp>(op)));

      // Each branch starts with the handles that were alive before the first.
      for (const HandleId id : llvm::drop_begin(handles.invalidations, first)) {
        if (!handles.all[id].inScope || !handles.all[id].invalidation)
          continue;
        killed.emplace_back(id, handles.all[id]);
        handles.revive(id);
      }
      handles.invalidations.resize(first);
    }
  }
  for (const auto &[id, dead] : llvm::reverse(killed)) {
    Handle &handle = handles.all[id];
    if (!handle.invalidation)
      handles.invalidations.push_back(id);
    handle.invalidation = dead.invalidation;
    handle.reached = dead.reached;
    handle.reachedFrom = dead.reachedFrom;
  }
  makeConditional(first, op);
  return mayBeEmpty(std::move(results));
}

Values ScriptWalker::walkMatchers(mlir::Operation *op) {
  const auto match = [&](mlir::Attribute matcher) {
    Values arguments = operandContents(op);
    mlir::NamedAttrList filter;
    filter.set("matcher", matcher);
    const OpClass picked{context.classes.unknown(), filter.getDictionary(op->getContext())};
    arguments.front() = mapOps(
        arguments.front(), [&](AbstractOp *scope) { return handles.model.found(scope, picked); });
    arguments.front().single = true;
    Values yielded = call(op, matcher, std::move(arguments), false);
    for (Contents &contents : yielded)
      contents.single = false;
    return mayBeEmpty(std::move(yielded));
  };
  if (auto collect = llvm::dyn_cast<transform::CollectMatchingOp>(op))
    return match(collect.getMatcher());

  auto foreachMatch = llvm::cast<transform::ForeachMatchOp>(op);
  Values forwarded;
  for (const auto [matcher, action] :
       llvm::zip(foreachMatch.getMatchers(), foreachMatch.getActions()))
    join(forwarded, call(op, action, match(matcher), true));
  Values results = {mapOps(handles.contents(op->getOperand(0)),
                           [&](AbstractOp *original) { return original->successor = original; })};
  llvm::append_range(results, mayBeEmpty(std::move(forwarded)));
  return results;
}

Values ScriptWalker::call(mlir::Operation *op, mlir::Attribute symbol, Values arguments,
                          bool lenient) {
  mlir::Operation *callee = context.findCallee(op, symbol);
  const auto known = context.summaries.find(callee);
  const bool summarised = known != context.summaries.end();
  if (summarised && known->second.cost <= kMaxCalleeCost && active.size() < kMaxCallDepth &&
      context.stepsInCallees < kMaxStepsInCallees && !llvm::is_contained(active, callee)) {
    active.push_back(callee);
    handles.calls.push_back(op);
    Values results = walkBlock(callee->getRegion(0).front(), std::move(arguments), lenient);
    handles.calls.pop_back();
    active.pop_back();
    return results;
  }
  // Without a summary the callee is a declaration or is recursive, and goes by its annotations.
  Values results = summarised ? applySummary(op, known->second, arguments) : Values();
  handles.model.payloadChanged();
  handles.model.introduce(context.classes.unknown());
  handles.mayHaveErased();
  return results;
}

Values ScriptWalker::applySummary(mlir::Operation *op, const Summary &callee,
                                  const Values &arguments) {
  for (const Summary::Consumption &consumption : callee.consumptions) {
    llvm::SmallVector<mlir::Operation *> calls = {op};
    llvm::append_range(calls, consumption.calls);
    consume(instantiate(consumption.ops, arguments, handles), *consumption.operand, calls);
  }
  handles.model.payloadChanged();
  Values results;
  for (const auto &described : callee.results) {
    Contents &result = results.emplace_back();
    for (const RelativeOps &ops : described)
      result.append(instantiate(ops, arguments, handles));
    if (result.ops.empty())
      result = unrelatedContents(handles);
    // What the summary left out may be in it too.
    result.truncated = true;
  }
  return results;
}

} // namespace tlsp::lifetime

#include "core/ir/ScriptOps.h"
#include "core/rules/run/MatchFilters.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Scripts.h"
#include "core/rules/support/StatementText.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "llvm/ADT/MapVector.h"

namespace tlsp {

namespace {

bool isSearch(mlir::Operation *op) {
  return isTransformOp(op, "structured.match") || llvm::isa<transform::SelectOp>(op) ||
         writtenName(op) == "transform.pdl_match";
}

/// Hoisting out of whatever loops there are is an idiom, and a payload need not have any.
bool onlyTidiesLoops(mlir::Operation *search) {
  return !search->use_empty() && llvm::all_of(search->getUsers(), [](mlir::Operation *user) {
    return isTransformOp(user, "apply_licm") ||
           isTransformOp(user, "loop.hoist_loop_invariant_subsets");
  });
}

/// The ops that a search looked at, without those of the script.
OpCounts candidatesOf(const RunningStep &step) {
  OpCounts counts;
  for (mlir::Operation *root : step.operands[0].ops) {
    if (llvm::isa<transform::SelectOp>(step.op)) {
      counts.add(root->getName().getStringRef());
      continue;
    }
    root->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
      if (isScriptOp(op))
        return mlir::WalkResult::skip();
      if (!llvm::isa<mlir::ModuleOp>(op) && !op->hasTrait<mlir::OpTrait::IsTerminator>())
        counts.add(op->getName().getStringRef());
      return mlir::WalkResult::advance();
    });
  }
  return counts;
}

class EmptyHandleObserver : public RuleObserver {
public:
  using RuleObserver::RuleObserver;

  void afterStep(const RunningStep &step, const StepResult &result) override {
    // An empty operand was reported where it began.
    if (step.matcher || result.outcome != StepOutcome::Success || !isSearch(step.op) ||
        step.operands.empty() || step.operands[0].empty())
      return;
    auto [entry, isNew] = searches.try_emplace(step.op);
    if (!result.results[0].empty())
      entry->second.reset();
    else if (isNew && !context.hasFinding(step.op) &&
             llvm::none_of(step.op->getUsers(), inspectsEmptiness) && !onlyTidiesLoops(step.op))
      entry->second = describe(step);
    // A step of the entry point runs once, so there is no need to wait.
    if (entry->second && step.parent && !step.parent->parent) {
      context.report(step.op, std::move(*entry->second));
      entry->second.reset();
    }
  }

  void afterRun(const RunSummary &summary) override {
    // Past the place where a run stopped, a later call might have found something.
    if (summary.status == RunStatus::Unavailable)
      return;
    for (auto &[op, finding] : searches)
      if (finding)
        context.report(op, std::move(*finding));
  }

  std::vector<Finding *> heldFindings() override {
    std::vector<Finding *> held;
    for (auto &[op, finding] : searches)
      if (finding)
        held.push_back(&*finding);
    return held;
  }

private:
  Finding describe(const RunningStep &step) const {
    std::string root = source.name(step.op->getOperand(0));
    Finding finding{rule::kEmptyHandle, Severity::Warning, source.nameSpan(step.op),
                    concat(displayName(step.op), " finds nothing in ", root)};
    if (step.hasStandIns)
      return finding;
    llvm::SmallVector<llvm::StringRef> sought = opNamesSought(step.op);
    if (explainFilters(finding, source, step))
      return finding;
    auto present = candidatesOf(step).sorted();
    for (const auto &[name, count] : present)
      if (llvm::is_contained(sought, name)) {
        finding.message += concat(": it has ", count, " ", name,
                                  ", but none with the attributes or types asked for");
        return finding;
      }

    llvm::StringRef dialect = sought.empty() ? "linalg" : sought.front().split('.').first;
    std::ranges::stable_partition(present, [&](const auto &entry) {
      return llvm::StringRef(entry.name).split('.').first == dialect;
    });

    NearestName nearest(sought.empty() ? "" : sought.front());
    for (const NameCount &entry : present)
      nearest.consider(entry.name);
    finding.message +=
        present.empty() ? ", which holds no payload" : ", which has " + listOf(present);
    if (sought.size() == 1 && nearest.best()) {
      Span token = source.findToken(step.op, concat('"', sought.front(), '"'));
      if (token != finding.span)
        suggestName(finding, withoutQuotes(source, token), *nearest.best());
    }
    return finding;
  }

  /// A search has a finding for as long as it has never found anything.
  llvm::MapVector<mlir::Operation *, std::optional<Finding>> searches;
};

} // namespace

extern const Rule kEmptyHandleRule{
    .id = rule::kEmptyHandle,
    .severity = Severity::Warning,
    .summary = "A match finds nothing.",
    .explanation =
        "Most steps do nothing on an empty handle, and succeed. The message lists the ops that are "
        "there instead, or the attribute or type in which the nearest differs. Only the first "
        "empty handle of a chain is reported. A match that runs "
        "several times is reported only if it never finds anything, and one whose result is "
        "counted, tested for being empty or only hoisted from is left alone.",
    .broken = TLSP_EXAMPLE(R"(
    %ops = transform.structured.match ops{["linalg.generic"]} in %fn
      : (!transform.any_op) -> !transform.any_op)"),
    .repaired = TLSP_EXAMPLE(R"(
    %ops = transform.structured.match interface{LinalgOp} in %fn
      : (!transform.any_op) -> !transform.any_op)"),
    .turn = Turn::General,
    .holdsForDrivers = true,
    .watchRun = makeObserver<EmptyHandleObserver>,
};

} // namespace tlsp

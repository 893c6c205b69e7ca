#include "core/ir/ScriptOps.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

#include "llvm/ADT/MapVector.h"

namespace tlsp {

namespace {

class UnmatchedMatcherObserver : public RuleObserver {
public:
  using RuleObserver::RuleObserver;

  void afterStep(const RunningStep &step, const StepResult &result) override {
    if (!step.matcher)
      return;
    if (result.outcome == StepOutcome::Success) {
      ++passed;
    } else if (result.failure) {
      const std::vector<MlirDiagnostic> &diagnostics = result.failure->diagnostics;
      lastComplaint = diagnostics.empty() ? "" : diagnostics.front().message;
    }
  }

  void triedMatcher(const RunningStep &step, mlir::Operation *matcher, mlir::Operation *candidate,
                    mlir::Operation *rejectedBy) override {
    std::size_t progress = std::exchange(passed, 0);
    std::string complaint = std::exchange(lastComplaint, {});
    Record &record = records[{step.op, matcher}];
    record.matched = record.matched || !rejectedBy;
    if (record.matched || (candidate && isScriptOp(candidate)))
      return;
    record.candidates += candidate ? 1 : 0;
    if (!record.closest || progress > record.closest->progress)
      record.closest = {progress, rejectedBy, candidate ? concat("a ", candidate->getName()) : "",
                        candidate ? source.span(candidate->getLoc()) : std::nullopt,
                        std::move(complaint)};
  }

  void afterRun(const RunSummary &summary) override {
    if (summary.status != RunStatus::Applied)
      return;
    for (const auto &[key, record] : records)
      if (!record.matched && record.closest && !hasMisspelledName(key.second))
        report(key.first, key.second, record.candidates, *record.closest);
  }

private:
  struct Attempt {
    /// How many steps of the matcher it passed.
    std::size_t progress;
    mlir::Operation *rejectedBy;
    /// Empty if a driver tried it.
    std::string candidate;
    std::optional<Span> source;
    std::string complaint;
  };
  struct Record {
    bool matched = false;
    std::size_t candidates = 0;
    std::optional<Attempt> closest;
  };

  bool hasMisspelledName(mlir::Operation *matcher) const {
    return matcher
        ->walk([&](mlir::Operation *op) {
          return context.hasFinding(op) ? mlir::WalkResult::interrupt()
                                        : mlir::WalkResult::advance();
        })
        .wasInterrupted();
  }

  void report(mlir::Operation *caller, mlir::Operation *matcher, std::size_t candidates,
              const Attempt &closest) {
    std::string name = concat("@", mlir::SymbolTable::getSymbolName(matcher).getValue());
    Span use = source.findToken(caller, name);
    Span predicate = source.nameSpan(closest.rejectedBy);
    std::string where =
        concat(displayName(closest.rejectedBy), " on ", source.describeLine(predicate, use));
    Finding finding{rule::kUnmatchedMatcher, Severity::Warning, use,
                    concat(name, " matches none of the ",
                           candidates > 0 ? countOf(candidates, "op") : "ops", " it tried: ")};
    if (closest.progress == 0) {
      finding.message += "none gets past " + where;
    } else {
      finding.message +=
          concat("the closest", closest.candidate.empty() ? "" : ", " + closest.candidate + ",",
                 " fails ", where);
      if (!closest.complaint.empty())
        finding.message += " (" + tidyMessage(closest.complaint) + ")";
      relate(finding, closest.source, "the closest candidate");
    }
    relate(finding, predicate, "rejected here");
    context.report(caller, std::move(finding));
  }

  /// By the calling op and the matcher.
  llvm::MapVector<std::pair<mlir::Operation *, mlir::Operation *>, Record> records;
  /// Of the attempt under way.
  std::size_t passed = 0;
  std::string lastComplaint;
};

} // namespace

extern const Rule kUnmatchedMatcherRule{
    .id = rule::kUnmatchedMatcher,
    .severity = Severity::Warning,
    .summary = "A matcher of `foreach_match` or `collect_matching` never matched.",
    .explanation = "Its action never ran. The message names the candidate that got furthest, and "
                   "the predicate that turned it down. A matcher that accepts even one op is not "
                   "reported.",
    .broken = TLSP_MODULE_EXAMPLE(R"(
  transform.named_sequence @is_generic(%op: !transform.any_op {transform.readonly})
      -> !transform.any_op {
    transform.match.operation_name %op ["linalg.generic"] : !transform.any_op
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %ops = transform.collect_matching @is_generic in %root : (!transform.any_op) -> !transform.any_op
    transform.yield
  })"),
    .repaired = TLSP_MODULE_EXAMPLE(R"(
  transform.named_sequence @is_matmul(%op: !transform.any_op {transform.readonly})
      -> !transform.any_op {
    transform.match.operation_name %op ["linalg.matmul"] : !transform.any_op
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %ops = transform.collect_matching @is_matmul in %root : (!transform.any_op) -> !transform.any_op
    transform.yield
  })"),
    .turn = Turn::General,
    .holdsForDrivers = true,
    .watchRun = makeObserver<UnmatchedMatcherObserver>,
};

} // namespace tlsp

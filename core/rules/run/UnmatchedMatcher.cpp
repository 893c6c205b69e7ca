#include "core/ir/ScriptOps.h"
#include "core/rules/run/MatcherTrial.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/MatcherProgress.h"
#include "core/rules/support/Scripts.h"
#include "core/rules/support/Wording.h"
#include "core/source/Spelling.h"

#include "llvm/ADT/MapVector.h"

namespace tlsp {

namespace {

class UnmatchedMatcherObserver : public RuleObserver {
public:
  using RuleObserver::RuleObserver;

  void afterStep(const RunningStep &step, const StepResult &result) override {
    // Most attempts end at their first step, and the finding does not say why.
    progress.afterStep(source, step, result, /*wordsComplaint=*/progress.hasPassedAStep());
  }

  void triedMatcher(const RunningStep &step, mlir::Operation *matcher, mlir::Operation *candidate,
                    mlir::Operation *rejectedBy) override {
    MatcherProgress::Attempt ended = progress.endAttempt(matcher, candidate);
    Record &record = records[{step.op, matcher}];
    record.matched = record.matched || !rejectedBy;
    if (!rejectedBy && candidate) {
      findShadowed(step, matcher, candidate);
      return;
    }
    if (record.matched || (candidate && isScriptOp(candidate)))
      return;
    record.candidates += candidate ? 1 : 0;
    if (!record.closest || ended.isCloserThan(record.closest->progress))
      record.closest = {std::move(ended), rejectedBy, candidate ? anOp(candidate->getName()) : "",
                        candidate ? mlir::LocationAttr(candidate->getLoc()) : nullptr};
  }

  void skippedAttempts(const RunningStep &step, mlir::Operation *matcher,
                       std::size_t count) override {
    records[{step.op, matcher}].candidates += count;
  }

  void afterRun(const RunSummary &summary) override {
    if (summary.status != RunStatus::Applied)
      return;
    for (const auto &[key, record] : records)
      if (!record.matched && record.shadow)
        reportShadowed(key.first, key.second, *record.shadow);
      else if (!record.matched && record.closest && !hasMisspelledName(key.second))
        report(key.first, key.second, record.candidates, *record.closest);
  }

private:
  struct Attempt {
    MatcherProgress::Attempt progress;
    mlir::Operation *rejectedBy;
    /// Empty if a driver tried it.
    std::string candidate;
    mlir::LocationAttr location;
  };
  /// An op that a matcher accepts, and the earlier one that took it.
  struct Shadow {
    mlir::Operation *matcher;
    mlir::OperationName candidate;
    mlir::Location location;
  };
  struct Record {
    bool matched = false;
    std::size_t candidates = 0;
    std::optional<Attempt> closest;
    std::optional<Shadow> shadow;
  };

  /// The first matcher that accepts an op takes it, so the later ones are asked here.
  void findShadowed(const RunningStep &step, mlir::Operation *taker, mlir::Operation *candidate) {
    auto [entry, isNew] = matchers.try_emplace(step.op);
    if (isNew)
      for (mlir::SymbolRefAttr name : matchersOf(step.op))
        entry->second.push_back(mlir::SymbolTable::lookupNearestSymbolFrom(step.op, name));
    bool isLater = false;
    for (mlir::Operation *matcher : entry->second) {
      if (!std::exchange(isLater, isLater || matcher == taker) || !matcher)
        continue;
      Record &record = records[{step.op, matcher}];
      if (!record.matched && !record.shadow && wouldAccept(step, matcher, candidate))
        record.shadow = Shadow{taker, candidate->getName(), candidate->getLoc()};
    }
  }

  void reportShadowed(mlir::Operation *caller, mlir::Operation *matcher, const Shadow &shadow) {
    std::string name = matcherName(matcher);
    std::string earlier = matcherName(shadow.matcher);
    Finding finding{rule::kUnmatchedMatcher, Severity::Warning, source.findToken(caller, name),
                    concat(name, " never matches: it would accept ", anOp(shadow.candidate),
                           ", but ", earlier, " comes first and takes it; list ", name, " before ",
                           earlier)};
    relate(finding, source.span(shadow.location), "the op that both accept");
    relate(finding, source.findToken(caller, earlier), "the earlier matcher");
    context.report(caller, std::move(finding));
  }

  static std::string matcherName(mlir::Operation *matcher) {
    return concat("@", mlir::SymbolTable::getSymbolName(matcher).getValue());
  }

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
    std::string name = matcherName(matcher);
    Span use = source.findToken(caller, name);
    Span predicate = source.nameSpan(closest.rejectedBy);
    std::string where =
        concat(displayName(closest.rejectedBy), " on ", source.describeLine(predicate, use));
    Finding finding{rule::kUnmatchedMatcher, Severity::Warning, use,
                    concat(name, " matches none of the ",
                           candidates > 0 ? countOf(candidates, "op") : "ops", " it tried: ")};
    if (closest.progress.passed == 0) {
      finding.message += "none gets past " + where;
    } else {
      finding.message +=
          concat("the closest", closest.candidate.empty() ? "" : ", " + closest.candidate + ",",
                 " fails ", where);
      if (!closest.progress.complaint.empty())
        finding.message += " (" + closest.progress.complaint + ")";
      if (closest.location)
        relate(finding, source.span(closest.location), "the closest candidate");
    }
    relate(finding, predicate, "rejected here");
    context.report(caller, std::move(finding));
  }

  /// By the calling op and the matcher.
  llvm::MapVector<std::pair<mlir::Operation *, mlir::Operation *>, Record> records;
  /// Those of each calling op, in its order.
  llvm::DenseMap<mlir::Operation *, std::vector<mlir::Operation *>> matchers;
  MatcherProgress progress;
};

} // namespace

extern const Rule kUnmatchedMatcherRule{
    .id = rule::kUnmatchedMatcher,
    .severity = Severity::Warning,
    .summary = "A matcher of `foreach_match` or `collect_matching` never matched.",
    .explanation = "Its action never ran. The message names the candidate that got furthest, and "
                   "the predicate that turned it down; or the earlier matcher that takes the ops "
                   "which this one would accept. A matcher that accepts even one op is not "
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

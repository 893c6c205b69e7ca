#include "core/query/FindingLog.h"

namespace tlsp {

void FindingLog::add(mlir::Operation *op, Finding finding, bool isGuess) {
  Key key(finding.rule, finding.span);
  auto [earlier, isNew] = standing.try_emplace(key, finding.severity);
  if (!isNew) {
    // A later iteration can make certain what an earlier one only made likely.
    if (finding.severity >= earlier->second)
      return;
    earlier->second = finding.severity;
    std::erase_if(sent[op], [&](const Sent &old) {
      if (old.key == key)
        job.send(Withdrawal{old.number});
      return old.key == key;
    });
  }
  if (runEntries)
    runEntries->push_back({op, finding});
  sent[op].push_back(
      {count++, std::move(key), finding.severity, isGuess ? std::optional(finding) : std::nullopt});
  job.send(std::move(finding));
}

bool FindingLog::has(mlir::Operation *op, Severity orWorse) const {
  auto found = sent.find(op);
  return op && found != sent.end() &&
         llvm::any_of(found->second, [&](const Sent &one) { return one.severity <= orWorse; });
}

bool FindingLog::hasError(mlir::Operation *op) const { return has(op, Severity::Error); }

bool FindingLog::hasFinding(mlir::Operation *op) const { return has(op, Severity::Warning); }

void FindingLog::checkedOperands(mlir::Operation *op, const RunningStep *,
                                 llvm::ArrayRef<StaleUse>) {
  if (runEntries && reached.insert(op).second)
    runEntries->push_back({op, std::nullopt});
  auto found = sent.find(op);
  if (found == sent.end())
    return;
  // A driver's own checks may be off, and they end at a named sequence's boundary.
  auto isOverruled = [&](const Sent &one) {
    return one.guess &&
           (!program.inputs.driver || one.guess->rule != rule::kUseAfterConsume ||
            (program.inputs.runLine.expensiveChecks && one.severity != Severity::Error));
  };
  std::erase_if(found->second, [&](const Sent &one) {
    if (!isOverruled(one))
      return false;
    job.send(Withdrawal{one.number});
    standing.erase(one.key);
    return true;
  });
}

void FindingLog::afterRun(const RunSummary &summary) {
  if (summary.status != RunStatus::Applied)
    return;
  for (auto &[op, findings] : sent) {
    for (Sent &one : findings) {
      if (!one.guess || one.severity != Severity::Error || reached.contains(op))
        continue;
      job.send(Withdrawal{std::exchange(one.number, count++)});
      one.severity = one.guess->severity = Severity::Warning;
      one.guess->message += " (the run did not get here)";
      job.send(*one.guess);
    }
  }
}

llvm::DenseSet<mlir::Operation *> FindingLog::certainErrors() const {
  llvm::DenseSet<mlir::Operation *> ops;
  for (const auto &[op, findings] : sent)
    for (const Sent &one : findings)
      if (op && !one.guess && one.severity == Severity::Error)
        ops.insert(op);
  return ops;
}

void FindingLog::beginRun() {
  runEntries.emplace();
  saidStatically = said;
  verdicts.clear();
  for (const auto &[op, findings] : sent)
    for (const Sent &one : findings)
      if (op && !one.guess && one.severity <= Severity::Warning)
        verdicts.emplace(op, one.severity);
}

bool carryOver(Finding &finding, const ScriptEdit &edit) {
  bool holds = !edit.renumbersLines;
  forEachSpan(finding, [&](Span &span) {
    holds &= llvm::none_of(edit.replaced, [&](Span replaced) {
      return span.file == replaced.file && span.range.end > replaced.range.begin &&
             span.range.begin < replaced.range.end;
    });
  });
  moveSpans(finding, edit.moves);
  return holds;
}

bool FindingLog::redo(llvm::function_ref<void()> findStatically, const ScriptEdit &edit) {
  std::vector<RunEntry> earlier =
      std::exchange(runEntries, std::nullopt).value_or(std::vector<RunEntry>());
  auto onReachedOps = [&, ran = std::exchange(reached, {})] {
    auto kept = verdicts;
    std::erase_if(kept, [&](const auto &verdict) {
      mlir::Operation *op = verdict.first;
      return edit.isNew(op) || (!ran.contains(op) && !ran.contains(op->getParentOp()));
    });
    return kept;
  };
  auto steeredBy = onReachedOps();
  sent.clear();
  standing.clear();
  count = 0;
  std::set<std::string> saidByRun = std::exchange(said, {});
  std::erase_if(saidByRun, [&](const std::string &key) { return saidStatically.contains(key); });
  otherToolchain.reset();
  findStatically();
  beginRun();
  said.merge(saidByRun);
  if (onReachedOps() != steeredBy)
    return false;
  for (RunEntry &entry : earlier) {
    if (!entry.finding)
      checkedOperands(entry.op, nullptr, {});
    else if (!carryOver(*entry.finding, edit))
      return false;
    else
      report(entry.op, std::move(*entry.finding));
  }
  return true;
}

} // namespace tlsp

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
  sent[op].push_back({count++, std::move(key), finding.severity, isGuess});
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
  auto found = sent.find(op);
  if (found == sent.end())
    return;
  std::erase_if(found->second, [&](const Sent &one) {
    if (one.isGuess) {
      job.send(Withdrawal{one.number});
      standing.erase(one.key);
    }
    return one.isGuess;
  });
}

llvm::DenseSet<mlir::Operation *> FindingLog::certainErrors() const {
  llvm::DenseSet<mlir::Operation *> ops;
  for (const auto &[op, findings] : sent)
    for (const Sent &one : findings)
      if (op && !one.isGuess && one.severity == Severity::Error)
        ops.insert(op);
  return ops;
}

} // namespace tlsp

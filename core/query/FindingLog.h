#pragma once

#include "core/engines/Engine.h"
#include "core/query/Answers.h"
#include "core/rules/RuleContext.h"

#include "llvm/ADT/MapVector.h"

#include <map>
#include <set>

namespace tlsp {

/// Moves a finding of the run so far. Returns false if it may not hold for the edited scripts.
bool carryOver(Finding &finding, const ScriptEdit &edit);

/// Sends the rules' findings to the front, and takes back guesses where the run gets to.
class FindingLog final : public RuleContext, public StepObserver {
public:
  FindingLog(JobContext &job, const Program &program, const Lifetimes &lifetimes)
      : RuleContext(program, lifetimes), job(job) {}

  void report(mlir::Operation *op, Finding finding) override { add(op, std::move(finding), false); }
  void guess(mlir::Operation *op, Finding finding) override { add(op, std::move(finding), true); }
  bool hasError(mlir::Operation *op) const override;
  bool hasFinding(mlir::Operation *op) const override;
  void checkedOperands(mlir::Operation *op, const RunningStep *, llvm::ArrayRef<StaleUse>) override;

  /// A guess that a successful run never got to is no error.
  void afterRun(const RunSummary &summary) override;
  /// The ops that have an error other than a guess.
  llvm::DenseSet<mlir::Operation *> certainErrors() const;

  /// From here on the findings are the run's.
  void beginRun();
  /// Starts over for the edited program: takes the new static findings, then repeats the run's.
  /// Returns false if the run so far might have gone or been worded differently.
  bool redo(llvm::function_ref<void()> findStatically, const ScriptEdit &edit);

private:
  using Key = std::pair<std::string, Span>;
  struct Sent {
    std::uint32_t number;
    Key key;
    Severity severity;
    /// Kept while a run may still overrule it.
    std::optional<Finding> guess;
  };
  void add(mlir::Operation *op, Finding finding, bool isGuess);
  bool has(mlir::Operation *op, Severity orWorse) const;

  JobContext &job;
  llvm::MapVector<mlir::Operation *, std::vector<Sent>> sent;
  std::map<Key, Severity> standing;
  std::uint32_t count = 0;

  /// What the run has done to the log: reached an op, or reported a finding.
  struct RunEntry {
    mlir::Operation *op;
    std::optional<Finding> finding;
  };
  std::optional<std::vector<RunEntry>> runEntries;
  llvm::DenseSet<mlir::Operation *> reached;
  /// What a new static analysis must be free to say again.
  std::set<std::string> saidStatically;
  /// The static errors and warnings, guesses apart, which the run has steered by.
  std::set<std::pair<mlir::Operation *, Severity>> verdicts;
};

} // namespace tlsp

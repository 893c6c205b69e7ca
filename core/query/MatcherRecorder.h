#pragma once

#include "core/engines/Engine.h"
#include "core/rules/support/MatcherProgress.h"
#include "core/trace/MatcherTable.h"

#include <map>

namespace tlsp {

/// Stands in for the rules in a run that is only there to fill in the tables.
class MatcherRecorder final : public RunChecks, private StepObserver {
public:
  explicit MatcherRecorder(const Program &program) : program(program) {}

  bool stopsRun(mlir::Operation *op) const override;
  void report(Finding) override {}
  std::vector<StepObserver *> watchRun() override { return {this}; }
  bool watchesEveryAttempt() const override { return true; }
  bool scriptEdited(const ScriptEdit &) override { return false; }

  MatcherTables result;

private:
  struct OpenTable {
    std::size_t index = 0;
    std::vector<mlir::Operation *> matchers;
    std::map<Rejection, std::uint32_t> rejections;
  };
  void afterStep(const RunningStep &step, const StepResult &outcome) override;
  void triedMatcher(const RunningStep &step, mlir::Operation *matcher, mlir::Operation *candidate,
                    mlir::Operation *rejectedBy) override;
  OpenTable &tableOf(const RunningStep &step);

  const Program &program;
  MatcherProgress progress;
  /// By the step that is still running.
  std::map<StepId, OpenTable> open;
  std::size_t attempts = 0;
};

} // namespace tlsp

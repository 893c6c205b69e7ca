#pragma once

#include "core/engines/Engine.h"
#include "core/lifetime/Lifetimes.h"
#include "core/query/FindingLog.h"

namespace tlsp {

/// Applies the rules to one section: first to its text, then to a run.
class SectionChecks final : public RunChecks {
public:
  /// `obstacle` is why the section cannot be run; empty if it can.
  SectionChecks(JobContext &job, const Program &program, std::optional<RunSummary> obstacle,
                bool withHandles)
      : log(job, program, lifetimes), job(job), program(program), obstacle(std::move(obstacle)),
        withHandles(withHandles) {}

  /// Sends the findings that need no run, and then the result, which it returns less its handles.
  StaticResult analyseStatically();

  bool stopsRun(mlir::Operation *op) const override { return certainErrors.contains(op); }
  void report(Finding finding) override;
  std::vector<StepObserver *> watchRun() override;
  bool scriptEdited(const ScriptEdit &edit) override;

  Lifetimes lifetimes;
  FindingLog log;

private:
  void explainProblems(StaticResult &result);
  bool applies(const Rule &rule) const { return rule.holdsForDrivers || !program.inputs.driver; }

  JobContext &job;
  const Program &program;
  std::optional<RunSummary> obstacle;
  bool withHandles;
  llvm::DenseSet<mlir::Operation *> certainErrors;
  std::vector<std::unique_ptr<StepObserver>> watchers;
};

} // namespace tlsp

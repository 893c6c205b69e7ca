#include "core/engines/builtin/Blame.h"

#include "core/engines/builtin/Preparation.h"
#include "core/engines/builtin/Run.h"
#include "core/ir/ScriptOps.h"

#include "llvm/Support/BuryPointer.h"

namespace tlsp {
namespace {

class BlameFinder final : public StepObserver {
public:
  explicit BlameFinder(const Program &program) : program(program) {}

  void afterStep(const RunningStep &step, const StepResult &) override {
    if (step.matcher || knownOp(step.op).runsBody)
      return;
    if (verifyPayload(program).empty())
      culprit.reset();
    else if (!culprit)
      culprit = program.source.nameSpan(step.op);
  }

  std::optional<Span> culprit;

private:
  const Program &program;
};

mlir::Operation *findWhatBrokePayload(const Program &program, Range section) {
  std::unique_ptr<Program> again = loadProgram(program.context, program.inputs, section);
  BlameFinder finder(*again);
  Run run(*again);
  run.options.observers = {&finder};
  if (run.refusal.empty())
    run.execute();
  mlir::Operation *culprit = program.entries.front();
  for (mlir::Operation *script : program.scripts)
    script->walk([&](mlir::Operation *op) {
      if (program.source.isWritten(op) && program.source.nameSpan(op) == finder.culprit)
        culprit = op;
    });
  // Destroying invalid IR can crash, and the process is about to end.
  llvm::BuryPointer(std::move(again));
  return culprit;
}

} // namespace

void blameInvalidPayload(const Program &program, Range section,
                         llvm::ArrayRef<StepObserver *> observers, RunResult &result) {
  std::vector<MlirDiagnostic> errors = verifyPayload(program);
  if (errors.empty())
    return;
  mlir::Operation *culprit = findWhatBrokePayload(program, section);
  llvm::append_range(result.diagnostics, errors);
  result.run.status = RunStatus::Failed;
  result.run.stoppedAt = program.source.nameSpan(culprit);
  result.run.reason = displayName(culprit) + " on " + program.source.lineOf(culprit) +
                      " left the payload invalid: " + errors.front().message;
  for (StepObserver *observer : observers)
    observer->brokePayload(culprit, errors);
}

} // namespace tlsp

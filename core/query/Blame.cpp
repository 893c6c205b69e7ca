#include "core/query/Blame.h"

#include "core/ir/ScriptOps.h"
#include "core/run/Preparation.h"
#include "core/run/Run.h"

#include "llvm/Support/BuryPointer.h"

namespace tlsp {
namespace {

class BlameFinder final : public StepObserver {
public:
  explicit BlameFinder(const Program &program) : program(program) {}

  void afterStep(const RunningStep &step, const StepResult &) override {
    if (step.matcher || runsItsBody(step.op))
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

} // namespace

mlir::Operation *findWhatBrokePayload(const Program &program, Range section) {
  std::unique_ptr<Program> again = loadProgram(program.context, program.inputs, section);
  BlameFinder finder(*again);
  if (llvm::Expected<mlir::Operation *> root = preparePayload(*again)) {
    PayloadTable table(again->payload());
    runScript(*again, *root, table, {.observers = {&finder}});
  } else {
    llvm::consumeError(root.takeError());
  }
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

} // namespace tlsp

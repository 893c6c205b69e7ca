#include "core/query/Renderer.h"

#include "core/run/Preparation.h"

namespace tlsp {

const LoadProblem *findMistake(const Program &program, mlir::Operation *op) {
  using Kind = LoadProblem::Kind;
  for (const LoadProblem &problem : program.problems)
    if ((!op || problem.op == op) && problem.kind != Kind::Warning &&
        problem.kind != Kind::UnknownOp && problem.kind != Kind::UnknownDialect &&
        problem.kind != Kind::UndefinedSequence)
      return &problem;
  return nullptr;
}

Renderer::Renderer(const Program &program, PayloadPrinter &printer, const RenderQuery &query)
    : program(program), printer(printer), query(query), rendering{.step = query.step} {
  if (query.withOriginal)
    rendering.original = print();
  if (query.step == kNoStep && query.withBefore)
    rendering.before = query.withOriginal ? rendering.original : print();
}

void Renderer::watch(RunOptions &options) {
  options.observers = {this};
  options.onStep = nullptr;
  options.hasError = [this](mlir::Operation *op) { return findMistake(program, op) != nullptr; };
}

bool Renderer::beforeStep(const RunningStep &step) {
  if (step.id == query.step) {
    started = true;
    if (query.withBefore)
      rendering.before = print();
  }
  return !outcome;
}

void Renderer::afterStep(const RunningStep &step, const StepResult &result) {
  sawFatal |= !outcome && result.failure && result.failure->fate == FailureFate::Fatal;
  if (step.id != query.step)
    return;
  outcome = result.outcome;
  failure = result.failure;
  rendering.after =
      started && query.withBefore && !result.changedPayload ? rendering.before : print();
}

Rendering Renderer::finish(RunSummary summary, std::string output) {
  rendering.run = std::move(summary);
  rendering.output = std::move(output);
  RunSummary &run = rendering.run;
  if (outcome) {
    // What came after the step, if only our own stop, is not part of the answer.
    if (outcome == StepOutcome::Success)
      run = {RunStatus::Applied, "", run.entry};
    else if (failure && failure->fate != FailureFate::Fatal)
      run = {RunStatus::Failed,
             failure->diagnostics.empty() ? "the step failed"
                                          : failure->diagnostics.front().message,
             run.entry};
    else if (!failure && outcome == StepOutcome::SilenceableFailure && !sawFatal)
      run = {RunStatus::Failed, "a step inside it failed", run.entry};
    return std::move(rendering);
  }
  bool whole = query.step == kNoStep;
  rendering.after = print();
  if (!whole && !started && query.withBefore)
    rendering.before = rendering.after;
  if (run.status != RunStatus::Applied)
    return std::move(rendering);
  if (!whole) {
    run = {RunStatus::Unavailable, "the run has no such step", run.entry};
  } else if (std::vector<MlirDiagnostic> errors = verifyPayload(program); !errors.empty()) {
    run.status = RunStatus::Failed;
    run.reason = "the script left the payload invalid: " + errors.front().message;
  }
  return std::move(rendering);
}

} // namespace tlsp

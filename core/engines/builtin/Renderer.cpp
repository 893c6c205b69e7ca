#include "core/engines/builtin/Renderer.h"

#include "core/engines/builtin/Preparation.h"
#include "core/ir/MlirWording.h"

namespace tlsp {

/// The first problem, at `op` if that is given, for which `mlir-opt` would reject the text whatever
/// dialects it had.
static const LoadProblem *findMistake(const Program &program, mlir::Operation *op = nullptr) {
  using Kind = LoadProblem::Kind;
  for (const LoadProblem &problem : program.problems)
    if ((!op ||
         (problem.op == op && !wording::saysAny(problem.message, wording::kSecondConsumer))) &&
        problem.kind != Kind::Warning && problem.kind != Kind::UnknownOp &&
        problem.kind != Kind::UnknownDialect && problem.kind != Kind::UndefinedSequence)
      return &problem;
  return nullptr;
}

std::optional<RunSummary> refuseToRender(const Program &program, const RenderRequest &request) {
  const LoadProblem *mistake = findMistake(program);
  std::optional<RunSummary> obstacle = findObstacle(program, request.evenWithoutPayload);
  bool asMlirOpt = request.style == RenderStyle::MlirOpt && request.step == kNoStep;
  if (mistake && (asMlirOpt || obstacle))
    return {{.status = RunStatus::Failed,
             .reason = program.source.describeLine(mistake->span, {}) + ": " + mistake->message,
             .stoppedAt = mistake->span}};
  return obstacle;
}

bool isMistaken(const Program &program, mlir::Operation *op) { return findMistake(program, op); }

Renderer::Renderer(Run &run, const RenderRequest &request, bool endsRun, const std::string &output)
    : program(run.program), printer(run.printer), request(request), endsRun(endsRun),
      output(output), rendering{.step = request.step} {
  if (request.withOriginal)
    rendering.original = printer.printOriginal(request.style);
  if (request.step == kNoStep && request.withBefore)
    rendering.before = printer.printOriginal(request.style);
}

bool Renderer::beforeStep(const RunningStep &step) {
  if (step.id == request.step) {
    started = true;
    if (request.withBefore)
      rendering.before = print();
  }
  return !endsRun || (!outcome && !(started && request.stopsBefore));
}

void Renderer::afterStep(const RunningStep &step, const StepResult &result) {
  sawFatal |= !outcome && result.failure && result.failure->effect == FailureEffect::Fatal;
  if (step.id != request.step)
    return;
  outcome = result.outcome;
  failure = result.failure;
  rendering.output = output;
  rendering.after =
      started && request.withBefore && !result.changedPayload ? rendering.before : print();
  if (request.verify)
    rendering.invalidPayload = verifyPayload(program);
}

bool Renderer::isComplete(const RunResult &checked) const {
  if (outcome == StepOutcome::Success)
    return true;
  return (outcome || request.step == kNoStep) &&
         (checked.matchesUpstream || checked.run.status == RunStatus::Applied);
}

RunResult Renderer::finish(RunSummary summary,
                           llvm::function_ref<std::vector<MlirDiagnostic>()> verify) {
  rendering.run = std::move(summary);
  RunSummary &run = rendering.run;
  if (outcome) {
    // What came after the step, if only our own stop, is not part of the answer.
    if (outcome == StepOutcome::Success)
      run = {RunStatus::Applied, "", run.entry};
    else if (failure && failure->effect != FailureEffect::Fatal)
      run = {RunStatus::Failed,
             failure->diagnostics.empty() ? "the step failed"
                                          : failure->diagnostics.front().message,
             run.entry};
    else if (!failure && outcome == StepOutcome::SilenceableFailure && !sawFatal)
      run = {RunStatus::Failed, "a step inside it failed", run.entry};
    return std::move(rendering);
  }
  rendering.output = output;
  if (request.stopsBefore)
    return std::move(rendering);
  bool whole = request.step == kNoStep;
  rendering.after = print();
  if (!whole && !started && request.withBefore)
    rendering.before = rendering.after;
  if (run.status != RunStatus::Applied)
    return std::move(rendering);
  if (!whole) {
    run = {RunStatus::Unavailable, "the run has no such step", run.entry};
  } else if (std::vector<MlirDiagnostic> errors = verify(); !errors.empty()) {
    run.status = RunStatus::Failed;
    run.reason = "the script left the payload invalid: " + errors.front().message;
  }
  return std::move(rendering);
}

} // namespace tlsp

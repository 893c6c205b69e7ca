#include "core/query/ProjectOps.h"
#include "core/run/PayloadPrinter.h"
#include "core/run/Preparation.h"
#include "core/run/Run.h"

namespace tlsp {
namespace {

/// Prints the payload around one step, and then ends the run.
class StepCamera final : public StepObserver {
public:
  StepCamera(const Program &program, const PayloadTable &table, const RenderQuery &query,
             Rendering &rendering)
      : program(program), table(table), query(query), rendering(rendering) {}

  bool beforeStep(const RunningStep &step) override {
    if (step.id == query.step) {
      started = true;
      if (query.withBefore)
        rendering.before = print();
    }
    return !outcome;
  }

  void afterStep(const RunningStep &step, const StepResult &result) override {
    if (step.id != query.step)
      return;
    outcome = result.outcome;
    rendering.after = print();
    if (result.failure && !result.failure->diagnostics.empty())
      message = result.failure->diagnostics.front().message;
  }

  RenderedPayload print() const { return printPayload(program, table, query.style); }

  bool started = false;
  std::optional<StepOutcome> outcome;
  std::string message = "the step failed";

private:
  const Program &program;
  const PayloadTable &table;
  const RenderQuery &query;
  Rendering &rendering;
};

/// The first problem for which `mlir-opt` would reject the text, whatever dialects it had.
const LoadProblem *findMistake(const Program &program, mlir::Operation *at = nullptr) {
  using Kind = LoadProblem::Kind;
  for (const LoadProblem &problem : program.problems)
    if ((!at || problem.op == at) && problem.kind != Kind::Warning &&
        problem.kind != Kind::UnknownOp && problem.kind != Kind::UnknownDialect &&
        problem.kind != Kind::UndefinedSequence)
      return &problem;
  return nullptr;
}

RunSummary failedBy(const Program &program, const LoadProblem &problem) {
  return {.status = RunStatus::Failed,
          .reason = program.source.describeLine(problem.span, {}) + ": " + problem.message,
          .stoppedAt = problem.span};
}

void renderRun(JobContext &job, const Program &program, const RenderQuery &query,
               Rendering &rendering) {
  job.startRunClock();
  llvm::Expected<mlir::Operation *> root = preparePayload(program);
  if (!root) {
    rendering.run.reason = llvm::toString(root.takeError());
    return;
  }
  PayloadTable table(program.payload());
  StepCamera camera(program, table, query, rendering);
  bool whole = query.step == kNoStep;
  if (query.withOriginal)
    rendering.original = camera.print();
  if (whole && query.withBefore)
    rendering.before = query.withOriginal ? rendering.original : camera.print();

  RunOptions options{.base = stepBase(query.section), .observers = {&camera}};
  options.hasError = [&](mlir::Operation *op) { return findMistake(program, op) != nullptr; };
  options.takeOutput = [&] {
    rendering.output += job.takeOutput().out;
    return "";
  };
  rendering.run = runScript(program, *root, table, options).summary;
  job.stopRunClock();

  if (camera.outcome) {
    // What came after the step, if only our own stop, is not part of the answer.
    if (camera.outcome == StepOutcome::Success)
      rendering.run = {RunStatus::Applied, "", rendering.run.entry};
    else if (camera.outcome == StepOutcome::SilenceableFailure &&
             !llvm::StringRef(rendering.run.reason).contains(" failed on "))
      rendering.run = {RunStatus::Failed, camera.message, rendering.run.entry};
    return;
  }
  rendering.after = camera.print();
  if (!whole && !camera.started && query.withBefore)
    rendering.before = rendering.after;
  if (rendering.run.status != RunStatus::Applied)
    return;
  if (!whole) {
    rendering.run = {RunStatus::Unavailable, "the run has no such step", rendering.run.entry};
  } else if (std::vector<MlirDiagnostic> errors = verifyPayload(program); !errors.empty()) {
    rendering.run.status = RunStatus::Failed;
    rendering.run.reason = "the script left the payload invalid: " + errors.front().message;
  }
}

} // namespace

Rendering answer(JobContext &job, const RenderQuery &query) {
  // Never destroyed: the process is about to end, and a large payload is slow to take apart.
  learnProjectOps(job);
  const Program &program = *loadProgram(job.context, job.inputs, query.range).release();
  Rendering rendering{.step = query.step};
  const LoadProblem *mistake = findMistake(program);
  rendering.run.reason = whyNotRunnable(program, query.evenWithoutPayload);
  bool asMlirOpt = query.style == RenderStyle::MlirOpt && query.step == kNoStep;
  if (mistake && (asMlirOpt || !rendering.run.reason.empty()))
    rendering.run = failedBy(program, *mistake);
  else if (rendering.run.reason.empty())
    renderRun(job, program, query, rendering);
  return rendering;
}

} // namespace tlsp

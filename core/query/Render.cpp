#include "core/query/ProjectOps.h"
#include "core/query/Renderer.h"
#include "core/run/Preparation.h"

namespace tlsp {

static Rendering renderRun(JobContext &job, const Program &program, const RenderQuery &query) {
  job.startRunClock();
  llvm::Expected<mlir::Operation *> root = preparePayload(program);
  if (!root)
    return {{.reason = llvm::toString(root.takeError())}, query.step};
  job.takeOutput();
  PayloadTable table(program.payload());
  PayloadPrinter printer(program, table);
  Renderer renderer(program, printer, query);
  RunOptions options{.base = stepBase(query.section)};
  renderer.watch(options);
  std::string output;
  options.takeOutput = [&] {
    output += job.takeOutput().out;
    return "";
  };
  RunSummary summary = runScript(program, *root, table, options).summary;
  job.stopRunClock();
  return renderer.finish(std::move(summary), std::move(output));
}

Rendering answer(JobContext &job, const RenderQuery &query) {
  learnProjectOps(job);
  // Never destroyed: the process is about to end, and a large payload is slow to take apart.
  const Program &program = *loadProgram(job.context, job.inputs, query.range).release();
  const LoadProblem *mistake = findMistake(program);
  std::string reason = whyNotRunnable(program, query.evenWithoutPayload);
  bool asMlirOpt = query.style == RenderStyle::MlirOpt && query.step == kNoStep;
  if (mistake && (asMlirOpt || !reason.empty()))
    return {{.status = RunStatus::Failed,
             .reason = program.source.describeLine(mistake->span, {}) + ": " + mistake->message,
             .stoppedAt = mistake->span},
            query.step};
  if (!reason.empty())
    return {{.reason = std::move(reason)}, query.step};
  return renderRun(job, program, query);
}

} // namespace tlsp

#include "core/engines/builtin/BuiltinEngine.h"
#include "core/query/ProjectOps.h"
#include "core/query/SectionChecks.h"
#include "core/rules/reading/NextStep.h"
#include "core/rules/result/InvalidPayload.h"

namespace tlsp {

/// Never destroyed: the process is about to end, and a payload is slow to take apart.
static Program &load(JobContext &job, const RunRequest &request,
                     const std::optional<SoundPayload> &sound = {}) {
  return *loadProgram(job.context, job.inputs, request.range, sound, request.payloadSection)
              .release();
}

RunResult answer(JobContext &job, const SectionQuery &query) {
  const RunRequest &request = query.request;
  std::optional<Finding> unreadable = learnProjectOps(job);
  Program &program = load(job, request, query.soundPayload);
  BuiltinEngine engine(job);
  auto run = [&](RunChecks *checks) {
    RunResult result = engine.run(program, request, checks);
    addNextStep(program, result.run);
    return result;
  };
  if (request.render)
    return run(nullptr);

  std::optional<RunSummary> obstacle = engine.whyNotRunnable(program);
  if (obstacle)
    addNextStep(program, *obstacle);
  SectionChecks checks(job, program, std::move(obstacle), request.trace);
  if (unreadable && sectionOfStep(request.base) == 0)
    checks.log.report(nullptr, *unreadable);
  StaticResult found = checks.analyseStatically();
  return query.run && found.runnable ? run(&checks) : RunResult{found.run};
}

bool answer(JobContext &job, const BlameQuery &query) {
  learnProjectOps(job);
  Program &program = load(job, query.request);
  std::uint32_t sent = 0;
  bool stands = false;
  auto suspect = [&](mlir::Operation *step, llvm::ArrayRef<MlirDiagnostic> errors) {
    stands = step != nullptr;
    if (stands)
      job.send(describeInvalidPayload(program.source, step, errors));
    else
      job.send(Withdrawal{sent++});
  };
  BuiltinEngine(job).verifyEachStep(program, query.request.base, query.before, suspect);
  return stands;
}

} // namespace tlsp

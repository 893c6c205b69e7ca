#include "core/engines/builtin/BuiltinEngine.h"
#include "core/engines/driver/DriverEngine.h"
#include "core/engines/driver/Effects.h"
#include "core/query/MatcherRecorder.h"
#include "core/query/ProjectOps.h"
#include "core/query/SectionChecks.h"
#include "core/rules/reading/NextStep.h"
#include "core/rules/result/InvalidPayload.h"

#include "llvm/Support/BuryPointer.h"

namespace tlsp {

/// Never destroyed: the process is about to end, and a payload is slow to take apart.
static Program &load(JobContext &job, const RunRequest &request,
                     const std::optional<SoundPayload> &sound = {}) {
  return *loadProgram(job.context, job.inputs, request.range, sound, request.payloadSection)
              .release();
}

/// `checkText` stands in for a run that does not happen, and gives what MLIR said.
static RunResult
analyse(JobContext &job, const SectionQuery &query, Program &program, Engine &engine,
        const std::optional<Finding> &unreadable,
        llvm::function_ref<std::vector<MlirDiagnostic>(RunChecks &)> checkText = {}) {
  const RunRequest &request = query.request;
  auto run = [&](RunChecks *checks) {
    RunResult result = engine.run(program, request, checks);
    addNextStep(program, result.run);
    return result;
  };
  if (request.onlyRenders)
    return run(nullptr);

  std::optional<RunSummary> obstacle = engine.whyNotRunnable(program);
  if (obstacle)
    addNextStep(program, *obstacle);
  // Never destroyed either: some rules keep copies of the payload.
  auto &checks = *new SectionChecks(job, program, std::move(obstacle), request.trace);
  llvm::BuryPointer(&checks);
  if (unreadable && sectionOfStep(request.base) == 0)
    checks.log.report(nullptr, *unreadable);
  StaticResult found = checks.analyseStatically();
  if (query.run && found.runnable)
    return run(&checks);
  return {found.run, checkText ? checkText(checks) : std::vector<MlirDiagnostic>()};
}

RunResult answer(JobContext &job, const SectionQuery &query) {
  std::optional<Finding> unreadable = learnProjectOps(job);
  Program &program = load(job, query.request, query.soundPayload);
  if (!job.inputs.driver) {
    BuiltinEngine engine(job);
    return analyse(job, query, program, engine, unreadable);
  }

  DriverFacts facts = query.driverFacts;
  if (!query.request.onlyRenders)
    applyDriverEffects(program, facts, query.asksDriver ? &job : nullptr);
  DriverEngine engine(job, job, facts);
  // No driver reads a template, and a file without scripts may be meant for another.
  bool isReadable = query.asksDriver && !program.scripts.empty() &&
                    job.inputs.settings.obstacle != Obstacle::Template;
  RunResult result = analyse(job, query, program, engine, unreadable, [&](RunChecks &checks) {
    return isReadable ? engine.checkText(program, query.request, checks)
                      : std::vector<MlirDiagnostic>();
  });
  if (facts != query.driverFacts)
    job.send(std::move(facts));
  return result;
}

MatcherTables answer(JobContext &job, const MatchersQuery &query) {
  if (job.inputs.driver)
    return {"a driver does not tell which ops its matchers are tried on"};
  learnProjectOps(job);
  Program &program = load(job, query.request);
  BuiltinEngine engine(job);
  if (std::optional<RunSummary> obstacle = engine.whyNotRunnable(program))
    return {obstacle->reason};
  MatcherRecorder recorder(program);
  engine.run(program, query.request, &recorder);
  return std::move(recorder.result);
}

bool answer(JobContext &job, const BlameQuery &query) {
  learnProjectOps(job);
  Program &program = load(job, query.request);
  std::uint32_t sent = 0;
  bool stands = false;
  InvalidPayloadWording wording(program.source);
  auto suspect = [&](mlir::Operation *step, llvm::ArrayRef<MlirDiagnostic> errors) {
    stands = step != nullptr;
    if (stands)
      job.send(wording.describe(step, errors));
    else
      job.send(Withdrawal{sent++});
  };
  if (query.timeShare)
    job.startRunClock(*query.timeShare);
  BuiltinEngine(job).verifyEachStep(program, query.request.base, query.before, wording, suspect);
  return stands;
}

} // namespace tlsp

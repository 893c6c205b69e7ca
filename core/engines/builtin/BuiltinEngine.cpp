#include "core/engines/builtin/BuiltinEngine.h"

#include "core/engines/builtin/Checkpointer.h"
#include "core/engines/builtin/Preparation.h"
#include "core/engines/builtin/Renderer.h"
#include "core/engines/builtin/StepVerifier.h"
#include "core/source/Assert.h"
#include "core/trace/OpCounts.h"

namespace tlsp {

static std::vector<NameCount> countPayload(const PayloadTable &table) {
  OpCounts counts;
  table.root()->walk([&](mlir::Operation *op) {
    if (table.find(op))
      counts.add(op->getName().getStringRef());
  });
  return counts.sorted();
}

std::optional<RunSummary> BuiltinEngine::whyNotRunnable(const Program &program) const {
  return findObstacle(program, /*evenWithoutPayload=*/false);
}

RunResult BuiltinEngine::run(Program &program, RunRequest request, RunChecks *checks) {
  precondition(request.render || checks, "a run is either checked or rendered");
  if (request.render)
    if (std::optional<RunSummary> refusal = refuseToRender(program, *request.render))
      return {.run = std::move(*refusal), .step = request.render->step};

  host.startRunClock();
  Run run(program);
  host.takeOutput();
  std::string printed;
  run.options.base = request.base;
  run.options.takeOutput = [&] {
    EngineHost::Output output = host.takeOutput();
    printed += output.out;
    return output.out + output.error;
  };

  // A job that starts from a checkpoint comes back into this call, with its own request.
  std::optional<Renderer> renderer;
  Checkpointer checkpointer(host, program, run, request, [&](Range oldText, auto isNew) {
    if (request.render)
      renderer.emplace(program, run, *request.render);
    return renderer || checks->scriptEdited(oldText, isNew);
  });
  if (run.refusal)
    return *run.refusal;
  if (request.render) {
    renderer.emplace(program, run, *request.render);
  } else {
    run.options.observers = checks->watchRun();
    run.options.hasError = [&](mlir::Operation *op) { return checks->stopsRun(op); };
  }

  std::vector<NameCount> before =
      request.trace ? countPayload(run.table) : std::vector<NameCount>();
  RunResult result = run.execute();
  host.stopRunClock();
  if (renderer)
    return renderer->finish(std::move(result.run), std::move(printed));

  result.run.payloadBefore = std::move(before);
  for (StepObserver *observer : run.options.observers)
    observer->afterRun(result.run);
  if (result.run.status == RunStatus::Applied || result.failedStep) {
    // The verifier may crash on what a step has left.
    host.sendResult(result);
    result.invalidPayload = verifyPayload(program);
  }
  return result;
}

void BuiltinEngine::verifyEachStep(Program &program, StepId base, StepId before,
                                   StepObserver &observer, Suspect suspect) {
  // The steps before one that hangs may have taken most of the time limit.
  if (before != kNoStep)
    host.startRunClock();
  StepVerifier verifier(program, before, suspect);
  Run run(program);
  run.options.base = base;
  run.options.observers = {&verifier, &observer};
  if (!run.refusal)
    run.execute();
}

} // namespace tlsp

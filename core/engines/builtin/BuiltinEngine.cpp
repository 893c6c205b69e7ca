#include "core/engines/builtin/BuiltinEngine.h"

#include "core/engines/builtin/Checkpointer.h"
#include "core/engines/builtin/Preparation.h"
#include "core/engines/builtin/Renderer.h"
#include "core/engines/builtin/StepVerifier.h"
#include "core/source/Assert.h"
#include "core/trace/Activity.h"
#include "core/trace/OpCounts.h"

#include "llvm/Support/BuryPointer.h"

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
  precondition(request.onlyRenders ? request.render.has_value() : checks != nullptr,
               "a run is checked, or else rendered");
  if (auto refusal = request.render ? refuseToRender(program, *request.render) : std::nullopt) {
    if (request.onlyRenders)
      return {.run = std::move(*refusal), .step = request.render->step};
    request.render.reset();
  }

  host.startRunClock(1);
  // Never destroyed: the job is about to end, and its answer would wait for that.
  Run &run = *new Run(program);
  llvm::BuryPointer(&run);
  host.takeOutput();
  std::string printed;
  run.options.base = request.base;
  run.options.takeOutput = [&] {
    EngineHost::Output output = host.takeOutput();
    printed += output.out;
    return output.out + output.error;
  };

  if (run.refusal)
    return *run.refusal;

  const std::vector<StepObserver *> rules =
      checks ? checks->watchRun() : std::vector<StepObserver *>();
  run.options.hasError = [&](mlir::Operation *op) {
    return request.onlyRenders ? isMistaken(program, op) : checks->stopsRun(op);
  };
  std::optional<Renderer> renderer;
  auto serveRequest = [&] {
    run.options.observers = rules;
    if (request.onlyRenders) {
      run.options.observers.clear();
      run.options.onStep = nullptr;
    }
    renderer.reset();
    if (request.render)
      run.options.observers.push_back(
          &renderer.emplace(run, *request.render, request.onlyRenders, printed));
  };
  // A job that starts from a checkpoint comes back into this call, with its own request.
  Checkpointer checkpointer(host, program, run, request, [&](const ScriptEdit &edit) {
    if (!request.onlyRenders && !checks->scriptEdited(edit))
      return false;
    serveRequest();
    return true;
  });
  serveRequest();

  std::vector<NameCount> before =
      request.trace ? countPayload(run.table) : std::vector<NameCount>();
  RunResult result = run.execute();
  host.stopRunClock();
  if (request.onlyRenders)
    return renderer->finish(std::move(result.run), [&] { return verifyPayload(program); });

  RunSummary bare = result.run;
  result.run.payloadBefore = std::move(before);
  for (StepObserver *observer : rules)
    observer->afterRun(result.run);
  if (result.run.status == RunStatus::Applied || result.failedStep) {
    // The verifier may crash on what a step has left.
    host.sendResult(result);
    result.invalidPayload = verifyPayload(program);
  }
  if (renderer && renderer->isComplete(result)) {
    Activity::current().phase = Activity::Phase::Printing;
    host.sendRendering({*request.render,
                        renderer->finish(std::move(bare), [&] { return result.invalidPayload; })});
  }
  return result;
}

void BuiltinEngine::verifyEachStep(Program &program, StepId base, StepId before,
                                   StepObserver &observer, Suspect suspect) {
  StepVerifier verifier(program, before, suspect);
  Run run(program);
  run.options.base = base;
  run.options.observers = {&verifier, &observer};
  run.options.timesObservers = true;
  if (!run.refusal)
    run.execute();
}

} // namespace tlsp

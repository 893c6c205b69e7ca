#include "core/engines/builtin/Checkpointer.h"

#include "core/engines/builtin/EntryTail.h"
#include "core/trace/Activity.h"

namespace tlsp {

Checkpointer::Checkpointer(CheckpointHost &host, Program &program, Run &run, RunRequest &request,
                           Resumed resumed)
    : host(host), program(program), run(run), request(request), resumed(std::move(resumed)) {
  if (host.checkpointPlan() && program.entries.size() == 1)
    run.options.onPause = [this](const Pause &pause) { considerCheckpoint(pause); };
  if (request.trace)
    run.options.onStep = [this](Step step) {
      this->host.sendStep(step);
      if (this->run.options.onPause)
        stepsSent.push_back(std::move(step));
    };
}

Range Checkpointer::tailAfter(mlir::Operation *last) const {
  return {program.source.statementSpan(last).range.end,
          program.source.statementSpan(last->getParentOp()).range.end - 1};
}

void Checkpointer::considerCheckpoint(const Pause &pause) {
  using Clock = std::chrono::steady_clock;
  const CheckpointPlan &plan = *host.checkpointPlan();
  mlir::Operation *next = pause.last->getNextNode();
  Range tail = tailAfter(pause.last);
  Range nextText{tail.begin + 1, program.source.statementSpan(next).range.end};
  bool isDue = next->getNextNode() == &next->getBlock()->back() ||
               (plan.focus && nextText.touches(*plan.focus));
  if (request.render || !isDue || program.source.nameSpan(next).file != kMainFile ||
      Clock::now() - lastSaved < std::chrono::milliseconds(plan.leastMilliseconds))
    return;
  std::optional<RunRequest> asked =
      host.leaveCheckpoint({tail, pause.lastStep}, [&] { run.printer.print(RenderStyle::Editor); });
  lastSaved = Clock::now();
  if (asked)
    host.decideResume(resume(pause, *asked));
}

/// Returns whether going on gives what a fresh start would.
bool Checkpointer::resume(const Pause &pause, const RunRequest &asked) {
  Range oldTail = tailAfter(pause.last);
  Offset afterTail = request.range.end - oldTail.end;
  request = asked;
  // Never destroyed: the statements that are swapped out stay in it.
  Program &edited =
      *loadProgram(program.context, program.inputs, request.range, host.checkpointPlan()->payload)
           .release();
  Activity::current().phase = Activity::Phase::Running;
  if (!replaceEntryTail(program, pause.last, edited, pause.isAsDefined) ||
      request.range.end - tailAfter(pause.last).end != afterTail)
    return false;
  mlir::Operation *entry = pause.last->getParentOp();
  run.table.noteScript(entry);
  Activity::current().frames.front().statement = program.source.statementSpan(entry);
  if (request.trace)
    for (const Step &step : stepsSent)
      host.sendStep(step);
  return resumed(oldTail, [&](mlir::Operation *op) { return followsInBlock(op, pause.last); });
}

} // namespace tlsp

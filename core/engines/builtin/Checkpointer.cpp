#include "core/engines/builtin/Checkpointer.h"

#include "core/trace/Activity.h"

namespace tlsp {

Checkpointer::Checkpointer(CheckpointHost &host, Program &program, Run &run, RunRequest &request,
                           Resumed resumed)
    : host(host), program(program), run(run), request(request), resumed(std::move(resumed)) {
  if (host.checkpointPlan() && program.entries.size() == 1 && !request.onlyRenders) {
    findFocus();
    run.options.onPause = [this](const Pause &pause) {
      if (isDue(pause))
        leaveCheckpoint(pause);
    };
  }
  if (request.trace)
    run.options.onStep = [this](Step step) {
      this->host.sendStep(step);
      if (this->run.options.onPause)
        stepsSent.push_back(std::move(step));
    };
}

void Checkpointer::findFocus() {
  const std::optional<Span> &place = host.checkpointPlan()->focus;
  focus = place ? findFirstToReach(program, *place) : nullptr;
}

bool Checkpointer::isDue(const Pause &pause) const {
  // It must be worth more than the fork, and the page faults that follow one.
  std::clock_t least = host.checkpointPlan()->leastMilliseconds * (CLOCKS_PER_SEC / 1000);
  // Even a few lines take some time to read.
  constexpr int kReadingFactor = 4;
  if (!pause.last)
    return std::clock() >= kReadingFactor * least;
  mlir::Operation *next = pause.last->getNextNode();
  return !request.onlyRenders &&
         (next == focus || next->getNextNode() == &next->getBlock()->back()) &&
         std::clock() - lastSaved >= least;
}

void Checkpointer::leaveCheckpoint(const Pause &pause) {
  std::vector<UnreachedText> unreached = findUnreachedText(program, pause.last);
  CheckpointPlace place{
      request.range, {}, pause.lastStep, !pause.last || run.printer.hasOriginal()};
  for (const UnreachedText &text : unreached)
    place.unreached.push_back(text.span);
  Inputs before = program.inputs;
  std::optional<RunRequest> asked = host.leaveCheckpoint(place, [&] {
    if (!pause.last)
      run.printer.printOriginal(RenderStyle::Editor);
    run.printer.printAhead();
  });
  if (asked) {
    request = *asked;
    auto moves = place.findMoves(before, program.inputs, request.range);
    host.decideResume(moves && resume(pause, unreached, std::move(*moves)));
  }
  lastSaved = std::clock();
}

/// Returns whether going on gives what a fresh start would.
bool Checkpointer::resume(const Pause &pause, llvm::ArrayRef<UnreachedText> unreached,
                          std::vector<TextMove> moves) {
  // Never destroyed: the statements that are swapped out stay in it.
  Program &edited =
      *loadProgram(program.context, program.inputs, request.range, host.checkpointPlan()->payload)
           .release();
  Activity::current().phase = Activity::Phase::Running;
  std::optional<ScriptEdit> edit =
      swapUnreached(program, pause, unreached, edited, std::move(moves));
  if (!edit)
    return false;
  run.table.noteSwappedScripts(program.scripts);
  run.printer.follow(edit->moves);
  pause.follow(edit->moves);
  findFocus();
  if (request.trace) {
    moveSpans(stepsSent, edit->moves);
    for (const Step &step : stepsSent)
      host.sendStep(step);
  }
  return resumed(*edit);
}

} // namespace tlsp

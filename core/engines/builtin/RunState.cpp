#include "core/engines/builtin/RunState.h"

namespace tlsp {

std::vector<MlirDiagnostic> RunState::takeDiagnostics() {
  constexpr std::size_t kMostKept = 20000;
  std::vector<MlirDiagnostic> said = capture.take();
  if (result.diagnostics.size() < kMostKept)
    llvm::append_range(result.diagnostics, said);
  return said;
}

void RunState::define(const Frame &frame, mlir::Value handle, const Payload &payload) {
  handles.define(handle, payload);
  sawScript |= llvm::any_of(payload.ops, [&](mlir::Operation *op) { return !table.find(op); });
  if (options.onPause && frame.above && !frame.above->above)
    asDefined[handle] = handles.identify(payload);
}

Payload RunState::readable(Payload payload) const {
  llvm::erase_if(payload.ops, [&](mlir::Operation *op) { return !table.isAlive(op); });
  llvm::erase_if(payload.values, [](mlir::Value value) { return !value; });
  llvm::erase_if(payload.params, [](mlir::Attribute parameter) { return !parameter; });
  return payload;
}

void RunState::endWith(RunStatus status, mlir::Operation *op, std::string reason) {
  if (result.run.status != RunStatus::Applied)
    return;
  result.run.status = status;
  result.run.reason = std::move(reason);
  result.run.stoppedAt = source.nameSpan(op);
  if (status == RunStatus::Unavailable)
    result.run.obstacle = Obstacle::Statement;
}

bool RunState::halt(Frame &frame, RunStatus status, mlir::Operation *op,
                    const std::string &reason) {
  endWith(status, op, reason);
  halted = cutShort = true;
  if (op == frame.op) {
    frame.result.outcome = outcomeOfHalt();
    frame.draft.step.message = reason;
  }
  return false;
}

StepOutcome RunState::outcomeOfHalt() const {
  if (avertedCrash)
    return StepOutcome::Aborted;
  return result.run.status == RunStatus::Failed ? StepOutcome::DefiniteFailure
                                                : StepOutcome::Stopped;
}

} // namespace tlsp

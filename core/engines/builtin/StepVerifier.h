#pragma once

#include "core/engines/builtin/BuiltinEngine.h"
#include "core/engines/builtin/Preparation.h"

namespace tlsp {

/// Does the work of `BuiltinEngine::verifyEachStep`.
class StepVerifier final : public StepObserver {
public:
  StepVerifier(const Program &program, StepId before, BuiltinEngine::Suspect suspect)
      : program(program), before(before), suspect(suspect) {}

  bool beforeStep(const RunningStep &step) override {
    ended |= step.id == before;
    return !ended;
  }

  void afterStep(const RunningStep &step, const StepResult &result) override {
    if (ended || !result.changedPayload)
      return;
    std::vector<MlirDiagnostic> errors = verifyPayload(program);
    if (std::exchange(valid, errors.empty()) != errors.empty())
      suspect(valid ? nullptr : step.op, errors);
  }

private:
  const Program &program;
  StepId before;
  BuiltinEngine::Suspect suspect;
  bool ended = false;
  bool valid = true;
};

} // namespace tlsp

#pragma once

#include "core/engines/Engine.h"
#include "core/engines/builtin/CheckpointHost.h"

namespace tlsp {

/// Runs scripts with the interpreter that is linked into this program.
class BuiltinEngine final : public Engine {
public:
  explicit BuiltinEngine(CheckpointHost &host) : host(host) {}

  std::optional<RunSummary> whyNotRunnable(const Program &program) const override;
  RunResult run(Program &program, RunRequest request, RunChecks *checks) override;
  void verifyEachStep(Program &program, StepId base, StepId before, Suspect suspect) override;

private:
  CheckpointHost &host;
};

} // namespace tlsp

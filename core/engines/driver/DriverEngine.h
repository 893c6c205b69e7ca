#pragma once

#include "core/engines/Engine.h"
#include "core/engines/EngineHost.h"
#include "core/engines/driver/DriverCall.h"
#include "core/trace/DriverFacts.h"

namespace tlsp {

/// Runs scripts with the project's own `*-opt`, and learns what happens from probes in their text.
class DriverEngine final : public Engine {
public:
  /// It adds what it finds out to `facts`.
  DriverEngine(EngineHost &host, DriverHost &driver, DriverFacts &facts)
      : host(host), driver(driver), facts(facts) {}

  std::optional<RunSummary> whyNotRunnable(const Program &program) const override;
  RunResult run(Program &program, RunRequest request, RunChecks *checks) override;
  /// For a script that is not run: has the driver read the files, and reports what it rejects.
  std::vector<MlirDiagnostic> checkText(Program &program, const RunRequest &request,
                                        RunChecks &checks);

private:
  EngineHost &host;
  DriverHost &driver;
  DriverFacts &facts;
};

} // namespace tlsp

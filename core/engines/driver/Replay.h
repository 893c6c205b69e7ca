#pragma once

#include "core/engines/EngineHost.h"
#include "core/engines/StepObserver.h"
#include "core/engines/driver/Executions.h"

namespace tlsp {

/// How a driver's run ended.
struct RunEnd {
  /// The step that failed, or in which the driver died; else null.
  const StepExecution *culprit = nullptr;
  bool died = false;
  std::string message = {};
};

/// Tells observers of the steps that a driver has run, and sends them to `host` unless that is
/// null.
///
/// The observers get stand-ins for payload ops, which have only a name and a location. An operand
/// is shown as its handle was at its definition.
void replay(Program &program, const Invocation &invocation, llvm::StringRef mark,
            const Executions &executions, const RunEnd &end,
            llvm::ArrayRef<StepObserver *> observers, EngineHost *host);

} // namespace tlsp

#pragma once

#include "core/project/DriverArguments.h"
#include "core/project/Inputs.h"
#include "core/project/RunLines.h"

namespace tlsp {

struct DriverPlan {
  DriverCommand command;
  /// Why the command cannot run the script as the settings ask; empty if it can.
  std::string problem = {};
  /// The passes of a document that the command lacks, since they could do harm.
  std::vector<std::string> dropped = {};
  /// `inputs.runLine`, corrected for the interpreter that the command starts.
  RunLineFacts facts = {};
};

/// `inputs` has its files and settings.
DriverPlan planDriver(const std::string &driver, const DriverArguments &given,
                      const RunLineSettings &runLine, const Inputs &inputs);

} // namespace tlsp

#pragma once

#include "core/engines/driver/DriverCall.h"
#include "core/jobs/FileDescriptor.h"
#include "core/project/Inputs.h"

namespace tlsp {

/// A job may start no program, so before it enters its sandbox it forks a launcher, which can start
/// the driver and nothing else. When the job ends, however that is, the launcher kills the driver
/// with its children, and exits.
class DriverLauncher {
public:
  /// `inputs` has a driver.
  explicit DriverLauncher(const Inputs &inputs);

  DriverOutput call(const DriverCall &call) const;

private:
  FileDescriptor channel;
  /// Of the system call that kept the launcher from starting; else 0.
  int error = 0;
};

} // namespace tlsp

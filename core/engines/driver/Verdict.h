#pragma once

#include "core/engines/driver/Invocation.h"

/// Words the ways in which a driver can fail outside any step.
namespace tlsp {

/// The finding on a driver that did not exit by itself. `subject` is what it was doing.
Finding describeDeath(const Program &program, const DriverOutput &output,
                      const std::string &subject, Span at);

/// One finding for each error that the driver gave. If it gave none, or did not exit, one that says
/// what is wrong with the program or its arguments.
std::vector<Finding> describeRejection(const Program &program, const Invocation &invocation,
                                       DriverHost &host);

/// For a driver that exits with success, and has run no step.
Finding describeIdleDriver(const Program &program, DriverHost &host);

/// Whether `--version` names an LLVM before 20, whose `transform.print` does not flush.
bool isBeforeLlvm20(DriverHost &host);

/// Where a finding on the section as a whole points.
Span startOfScript(const Program &program);

} // namespace tlsp

#pragma once

#include <string>

/// What the sanitizers print, in any process that a test starts. A job can write no file, and its
/// standard error is captured, so its report would otherwise pass for a crash of MLIR.
namespace tlsp::test {

/// Starts a log for this process, its forks and the programs that it runs.
void createReportLog();

/// What was printed since the last call.
std::string takeReports();

} // namespace tlsp::test

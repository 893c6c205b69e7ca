#pragma once

#include "core/project/DriverCommand.h"
#include "core/trace/DriverFacts.h"

#include "llvm/Support/FileSystem.h"

#include <map>

namespace tlsp {

/// Keeps what jobs have found out about each driver, for as long as its file stays the same.
class KnownDrivers {
public:
  /// What tells one build of a program from the next.
  using Build = std::tuple<llvm::sys::fs::UniqueID, llvm::sys::TimePoint<>, std::uint64_t>;

  /// A job that holds the facts of an older build adds to those alone.
  std::shared_ptr<DriverFacts> factsOn(const DriverCommand &driver) {
    llvm::sys::fs::file_status status;
    std::ignore = llvm::sys::fs::status(driver.path, status);
    Build build{status.getUniqueID(), status.getLastModificationTime(), status.getSize()};
    auto &[known, facts] = byCommand[{driver.path, driver.readingArguments}];
    if (!facts || known != build)
      facts = std::make_shared<DriverFacts>();
    known = build;
    return facts;
  }

private:
  std::map<std::pair<std::string, std::vector<std::string>>,
           std::pair<Build, std::shared_ptr<DriverFacts>>>
      byCommand;
};

} // namespace tlsp

#pragma once

#include "test/support/Analyse.h"
#include "test/support/Paths.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <sys/resource.h>

namespace tlsp::test {

struct Outcome {
  /// As a shell gives it: 128 plus the signal that ended the process.
  int status = -1;
  std::string out;
  std::string err;

  nlohmann::json json() const { return nlohmann::json::parse(out); }
};

/// Matches `%mm` on line 3 and tiles it on line 4.
extern const std::string kTile;
/// The same, then uses the consumed `%mm` on line 5, columns 24 to 27.
extern const std::string kStale;

/// Runs the real binary in a scratch folder.
class Tool : public testing::Test {
protected:
  /// Starts it with these descriptors as its standard streams; an `in` of -1 is closed.
  pid_t start(std::vector<std::string> arguments, int in, int out, int err) const;
  static int waitFor(pid_t pid);
  Outcome run(std::vector<std::string> arguments, const std::string &input = "") const;
  /// Runs the `mlir-opt` of the MLIR that we are built with.
  Outcome runMlirOpt(std::vector<std::string> arguments) const;
  Outcome capture(std::vector<std::string> command, const std::string &input) const;
  std::string contents(const std::string &relative) const;

  ScratchFolder folder;
  /// Resource limits for the programs that it starts, such as `RLIMIT_AS`.
  std::map<int, rlim_t> limits;

private:
  pid_t spawn(std::vector<std::string> command, int in, int out, int err) const;
};

} // namespace tlsp::test

#pragma once

#include "core/source/Range.h"

#include <map>
#include <string>
#include <vector>

namespace tlsp {

/// One start of the driver.
struct DriverCall {
  std::vector<std::string> arguments;
  /// The text that stands for each `fileSlot` in them.
  std::map<FileId, std::string> files = {};
  /// Makes its standard output a terminal, which LLVM does not buffer.
  bool unbuffered = false;
};

struct DriverOutput {
  enum class End : std::uint8_t {
    Exited,
    Crashed,
    OutOfTime,
    /// It used no processor time, and did not end.
    Blocked,
    TooMuchOutput,
    /// `code` is the error of a system call.
    NotStarted,
  };
  End end = End::NotStarted;
  /// The exit status, or the signal of a crash.
  int code = 0;
  std::string out = {};
  std::string error = {};
  /// The path under which it was given each file.
  std::map<FileId, std::string> paths = {};
  /// How many bytes of `out` had come after how many microseconds. Its end counts as one more.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> arrivals = {};

  bool succeeded() const { return end == End::Exited && code == 0; }
};

/// What the driver engine needs of the process that it runs in, which cannot start programs itself.
class DriverHost {
public:
  /// Waits for the driver of the job's inputs to end.
  virtual DriverOutput callDriver(const DriverCall &call) = 0;

protected:
  ~DriverHost() = default;
};

} // namespace tlsp

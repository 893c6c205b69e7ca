#pragma once

#include "core/jobs/EventLoop.h"
#include "server/cli/Console.h"

namespace tlsp::cli {

/// One line on a terminal that shows how far a long command has come. It appears after half a
/// second, and is gone when the command ends or is interrupted.
class Progress {
public:
  Progress(EventLoop &loop, const Console &console, std::function<std::string()> describe);
  ~Progress();
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;

  /// Call before printing; the line comes back by itself.
  static void clear();

private:
  void drawAfter(std::chrono::milliseconds delay);

  EventLoop &loop;
  const Console &console;
  std::function<std::string()> describe;
  Task timer;
};

} // namespace tlsp::cli

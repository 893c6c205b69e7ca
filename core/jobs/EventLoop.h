#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>

namespace tlsp {

/// Keeps something scheduled. Dropping the last copy cancels it, and its callback is not called.
/// It may be dropped from within that callback, and must not outlive the loop or engine.
using Task = std::shared_ptr<void>;

/// The front process has one thread, so that it can fork at any time; all waiting happens here.
class EventLoop {
public:
  using Callback = std::function<void()>;

  /// Calls back whenever `fd` can be read or is closed.
  [[nodiscard]] Task whenReadable(int fd, Callback callback);
  /// Calls back whenever `fd` can be written or is closed.
  [[nodiscard]] Task whenWritable(int fd, Callback callback);
  /// Calls back once, never before this returns.
  [[nodiscard]] Task after(std::chrono::milliseconds delay, Callback callback);

  /// Returns once `done` holds, or when nothing is left to wait for.
  void runUntil(const std::function<bool()> &done);

private:
  struct Watch {
    /// Negative for a timer.
    int fd = -1;
    short events = 0;
    std::chrono::steady_clock::time_point due;
    Callback callback;
  };
  Task add(Watch watch);
  void turn();

  std::map<std::uint64_t, Watch> watches;
  std::uint64_t nextId = 0;
};

} // namespace tlsp

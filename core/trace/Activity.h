#pragma once

#include "core/source/Range.h"

#include <array>
#include <chrono>
#include <string_view>

namespace tlsp {

/// What a job is doing right now. It lies in memory that the front shares, so it outlives a crash.
struct Activity {
  enum class Phase : std::uint8_t {
    Reading,
    Verifying,
    Analysing,
    Preparing,
    Running,
    Printing,
    Compiling,
    Executing
  };

  struct Frame {
    Span name;
    Span statement;
    /// The step's id; 0 for anything else.
    std::uint64_t step = 0;
    std::uint32_t iteration = 0;
    std::chrono::steady_clock::time_point began;
    /// Both end in a zero byte.
    std::array<char, 96> opName{};
    std::array<char, 96> sequence{};
  };

  Phase phase = Phase::Reading;
  /// May exceed the number of frames; the innermost then takes the last one.
  std::uint32_t depth = 0;
  std::array<Frame, 64> frames;

  /// Where this process records its activity.
  static Activity &current();
  static void recordIn(Activity &activity);
};

/// Names the op that is being worked on, for as long as this lives.
class ActivityScope {
public:
  ActivityScope(Span name, Span statement, std::string_view opName, std::uint64_t step = 0,
                std::uint32_t iteration = 0, std::string_view sequence = {});
  ~ActivityScope() { --Activity::current().depth; }
  ActivityScope(const ActivityScope &) = delete;
  ActivityScope &operator=(const ActivityScope &) = delete;
};

} // namespace tlsp

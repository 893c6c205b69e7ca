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

  /// The script op that has made most of the payload, if one has blown it up.
  struct Growth {
    Span name;
    /// The payload's size without what that op has added, and with it. 0 if there is no such op.
    std::uint64_t from = 0;
    std::uint64_t to = 0;
    /// Ends in a zero byte.
    std::array<char, 96> opName{};
  };

  Phase phase = Phase::Reading;
  /// Whether the work is ours and not the script's, so that a run's time limit does not count it.
  bool isObserving = false;
  /// May exceed the number of frames; the innermost then takes the last one.
  std::uint32_t depth = 0;
  std::array<Frame, 64> frames;

  Growth growth;

  void noteGrowth(Span name, std::string_view opName, std::uint64_t from, std::uint64_t to);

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

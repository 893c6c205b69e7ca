#pragma once

#include "core/trace/Activity.h"

#include <vector>

namespace tlsp {

/// Memory that the front and one job share. The encoded request follows it in the same file.
struct JobStatus {
  enum class State : std::uint8_t {
    NotStarted,
    /// A job that ends in this state was killed from outside.
    Working,
    /// It was forked from a checkpoint, and has not found that it can go on from there.
    Resuming,
    Done,
    Crashed,
    Aborted,
    OutOfTime,
    OutOfMemory,
    TooMuchOutput,
    /// `detail` says what it tried.
    Denied,
    /// The job could not set itself up; `detail` says why.
    Fault,
    /// The system gave it no process; `code` is the error of `fork`.
    Refused,
  };

  State state = State::NotStarted;
  /// The signal of a crash.
  int code = 0;
  /// The time limit that is in force.
  double seconds = 0;
  /// Ends in a zero byte.
  std::array<char, 512> detail{};
  Activity activity;
};

inline constexpr std::size_t kCheckpointsPerJob = 3;

/// What a job starts with, and all that it has of the outside.
struct JobChannels {
  /// The status and the request.
  int memory;
  /// A stream socket, for frames of a 32-bit length and a `JobMessage`.
  int results;
  /// See Lifeline.h.
  int lifeline;
  /// Sockets, each for one checkpoint that the job may leave.
  std::vector<int> checkpoints;
  /// See EncodedInputs.h.
  std::vector<int> texts = {};
};

/// The first byte of a frame.
enum class JobMessage : std::uint8_t {
  Event,
  Answer,
  /// The next of its sockets has a checkpoint: its `CheckpointPlace` and its size in bytes.
  Checkpoint,
};

} // namespace tlsp

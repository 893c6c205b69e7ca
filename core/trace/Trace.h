#pragma once

#include "core/findings/Obstacle.h"
#include "core/trace/InvalidatedHandle.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace tlsp {

/// Names one execution of a script op. Ids grow in the order in which steps start, have gaps, are
/// unique in a file and stay the same when the same text is run again. They are below 2^53.
using StepId = std::uint64_t;
inline constexpr StepId kNoStep = 0;
/// The id that those of a section start after.
constexpr StepId stepBase(std::size_t section) { return static_cast<StepId>(section) << 32U; }
constexpr std::size_t sectionOfStep(StepId step) { return step >> 32U; }

/// Names one payload op for as long as it exists; unique in a section and below 2^53.
using PayloadId = std::uint64_t;

/// A trace describes this many entries of a handle, for this many executions of an op, and then
/// one.
inline constexpr unsigned kMostTracedItems = 12;
inline constexpr std::uint32_t kFullyDescribedRuns = 64;
/// Later executions of an op are left out.
inline constexpr std::uint32_t kMostRecordedRuns = 2000;

struct NameCount {
  std::string name;
  std::uint32_t count = 0;
  bool operator==(const NameCount &) const = default;
};

/// The parts of a tensor, memref or vector type.
struct Shape {
  /// Each is a number, `?`, or `[4]` if scalable. No value if the type is unranked.
  std::optional<std::vector<std::string>> sizes;
  std::string element;
  bool isMemRef = false;
  /// These are empty where the type has the default.
  std::string layout = {};
  std::string memorySpace = {};
  std::string encoding = {};

  bool operator==(const Shape &) const = default;
};

/// One op, value or parameter of a handle.
struct PayloadItem {
  /// The op, or the op that defines the value; 0 for a parameter.
  PayloadId id = 0;
  std::string opName;
  /// The op on one line without its regions; for a value, which result or argument it is, and of
  /// what; for a parameter, its value.
  std::string text;
  /// The op's result types (operand types if it has no result), or the value's type.
  std::vector<std::string> types;
  /// The op's memory effects, such as "writes operand 1".
  std::vector<std::string> effects;
  /// The name of the op in the source payload that this one is or was made from.
  std::optional<Span> source;
  /// kNoStep if it is in the source payload.
  StepId madeBy = kNoStep;
  /// Of a value's type.
  std::optional<Shape> shape = {};
  /// For a parameter that is a number: its text without the type.
  std::string number = {};

  bool operator==(const PayloadItem &) const = default;
};

/// Where in the source payload an op is, or what it was made from.
struct PayloadOrigin {
  PayloadId id = 0;
  Span source;
  bool madeByStep = false;
  bool operator==(const PayloadOrigin &) const = default;
};

/// What a handle held at one place in the script.
struct Association {
  enum class Role : std::uint8_t {
    /// An operand of the step, before it ran.
    Operand,
    Result,
    /// An argument of the block that the step starts.
    Argument,
    /// An operand of the terminator that follows the step.
    Yielded,
  };
  Role role = Role::Operand;
  /// As the author uses it: `%tile` or `%loops#1`.
  std::string name;
  /// The operand, or for a result or an argument its definition.
  Span at;
  Span definition;
  HandleKind kind = HandleKind::Op;
  bool consumed = false;
  std::uint32_t count = 0;
  /// The first few of `count`.
  std::vector<PayloadItem> items;
  /// The ids of the first thousand.
  std::vector<PayloadId> ids;
  /// All of them by op name, most frequent first.
  std::vector<NameCount> byName;
  /// Except for an operand: the origins of the `ids` that `items` leaves out.
  std::vector<PayloadOrigin> moreOrigins;
  bool operator==(const Association &) const = default;
};

enum class StepOutcome : std::uint8_t {
  Success,
  SilenceableFailure,
  DefiniteFailure,
  /// The run could not execute it, or one inside it.
  Stopped,
  /// The job died in it, of a crash or a limit, or the step is known to crash and was left out.
  Aborted,
};

struct Step {
  StepId id = kNoStep;
  /// kNoStep for the entry point.
  StepId parent = kNoStep;
  std::string opName;
  /// The whole statement, and its op name.
  Span span;
  Span nameSpan;
  /// Which run of a block under the parent this step belongs to, from 0.
  std::uint32_t iteration = 0;
  /// The named sequence that it lies in; empty under a top-level `transform.sequence`.
  std::string sequence;
  StepOutcome outcome = StepOutcome::Success;
  /// Why it did not succeed.
  std::string message;
  /// Its children's time included, and that of tracing left out.
  std::uint64_t microseconds = 0;
  std::vector<Association> associations;
  /// The handles that it consumed, or took with one that it consumed.
  std::vector<InvalidatedHandle> invalidated;
  /// Payload ops by name, its children's included.
  std::vector<NameCount> added;
  std::vector<NameCount> removed;
  /// Whether it or a child changed the payload, in place too. With a driver: whether it may have.
  bool changedPayload = false;
  /// Whether it or a child is a kind of step that changes the payload, and it succeeded without.
  bool changedNothing = false;
  /// The payload's size after it.
  std::uint32_t payloadOps = 0;
  /// Candidates that its matchers rejected. The steps of those attempts are not kept.
  std::uint32_t rejections = 0;
  std::string output;
  /// Whether `invalidated` is complete. A driver tells only of the consumed operands.
  bool listsAllInvalidated = false;
  bool operator==(const Step &) const = default;
};

enum class RunStatus : std::uint8_t {
  /// Not run, or not to its end, through no fault that the run found.
  Unavailable,
  Applied,
  Failed,
};

/// How JSON names these, for the command line and for editors alike.
inline const char *nameOf(RunStatus status) {
  return std::array{"unavailable", "applied", "failed"}.at(static_cast<std::size_t>(status));
}
inline const char *nameOf(StepOutcome outcome) {
  return std::array{"success", "silenceableFailure", "definiteFailure", "stopped", "aborted"}.at(
      static_cast<std::size_t>(outcome));
}
inline const char *nameOf(HandleKind kind) {
  return std::array{"op", "value", "param"}.at(static_cast<std::size_t>(kind));
}
inline const char *nameOf(Association::Role role) {
  return std::array{"operand", "result", "argument", "yielded"}.at(static_cast<std::size_t>(role));
}
inline double milliseconds(std::uint64_t microseconds) {
  return static_cast<double>(microseconds) / 1000;
}

struct RunSummary {
  RunStatus status = RunStatus::Unavailable;
  /// Empty when applied.
  std::string reason;
  /// The name of the entry point's op.
  std::optional<Span> entry = {};
  /// The name of the op at which the run failed or stopped.
  std::optional<Span> stoppedAt = {};
  std::uint64_t microseconds = 0;
  /// The payload by op name as the run found it; filled only with a trace.
  std::vector<NameCount> payloadBefore = {};
  /// Set with the status `Unavailable`, unless no run was asked for.
  Obstacle obstacle = Obstacle::None;
  /// The settings that remove it, as a comment gives them; empty if it takes more than that.
  std::string remedy = {};

  bool operator==(const RunSummary &) const = default;
};

} // namespace tlsp

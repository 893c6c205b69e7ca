#pragma once

#include "core/tune/Choices.h"
#include "core/tune/TimedForm.h"

namespace tlsp {

enum class TrialStatus : std::uint8_t { Same, Differs, Failed, Timeout };
/// As in JSON.
const char *nameOf(TrialStatus status);

struct TuningTrial {
  Point point;
  TrialStatus status = TrialStatus::Failed;
  /// Empty if it is the same; only then has it a time, that of all tuned functions together.
  std::string reason = {};
  execute::Timing timing = {};
  /// Whether it was among the best, and so was verified with all checks and timed for longer.
  bool isFinalist = false;
};

/// The state of a search. It is whole at any time, for a report on one that is cut short.
struct Tuning {
  /// In the order in which they were tried. The first is what the file selects.
  std::vector<TuningTrial> trials;
  std::size_t plannedTrials = 0;
  std::uint64_t candidates = 0;
  /// The tuned functions before the script.
  std::vector<std::string> functions;
  execute::Timing before;
  bool hasGuessedSizes = false;

  /// Finalists first, then the others that are the same, each by its time; then the rest.
  std::vector<const TuningTrial *> ranking() const;
  /// Null if none is the same.
  const TuningTrial *best() const;
  /// "12/50, best 0.41 ms with rows=8 columns=32".
  std::string describeProgress(const Choices &choices) const;
};

inline constexpr std::size_t kDefaultTrials = 100;
inline constexpr std::size_t kMostTrials = 10000;
/// What to tell of a script that has nothing to choose.
inline constexpr const char *kHowToAddKnob =
    "the script has no knob to tune. Add one, and use it in place of a size: %size = "
    "transform.tune.knob<\"size\"> = 8 from options = [4, 8, 16] -> !transform.param<i64>. An "
    "editor offers that on a tile size. For a template, list the values: --define NAME=A,B,C";

struct TuneOptions {
  std::size_t trials = kDefaultTrials;
  std::uint32_t seed = 0;
  /// So many candidates are compiled at once, and then timed one by one.
  unsigned parallelism = 1;
  /// Opens the file as the caller did, with another text and further values for placeholders.
  std::function<ProjectRef(SourceFile, const Defines &)> open;
  std::function<void()> onTrial = [] {};
};

/// Fills in `tuning` as it goes, and gives a fault of the tool if there is one. The references
/// outlive the call, and the executor does nothing else meanwhile.
Async<std::optional<JobError>> tune(Executor &executor, const Choices &choices, TuneOptions options,
                                    Tuning &tuning);

} // namespace tlsp

#pragma once

#include "core/verify/Executor.h"

namespace tlsp {

/// What became of one function that a script changed.
struct VerifiedFunction {
  /// Empty if the functions of the payload could not be told apart.
  std::string name = {};
  execute::Verdict verdict = execute::Verdict::Skipped;
  /// What differs, why it was skipped, or what its being the same rests on.
  std::string reason = {};
  /// As in `execute::Comparison`.
  execute::Trial trial = {};
  bool hasGuessedSizes = false;
  /// As in `Reference`.
  std::uint32_t executions = 0;
  std::uint32_t compilations = 0;
  /// If one was asked for, and the function differs.
  std::optional<execute::Reproducer> reproducer = {};
  /// If they were asked for.
  ChangedFunction forms = {};

  /// "@main is skipped: it prints, with vector.print".
  std::string describe() const;
};

struct Verification {
  /// One for each of `Analysis::sections`; empty unless its script was applied.
  std::vector<std::vector<VerifiedFunction>> sections;
  /// To add to those of the analysis.
  std::vector<Finding> findings;
};

/// Gets a few words on each new stage of the work.
using ProgressListener = std::function<void(const std::string &)>;

struct VerifyOptions {
  bool withReproducers = false;
  bool keepsForms = false;
  ProgressListener onProgress = [](const std::string &) {};
};

/// For a verification that has met no function: a clause.
std::string whyNothingChanged(const Analysis &analysis);

/// Executes each function that the scripts change, before and after, and looks for the step that
/// makes one differ. `analysis` is that of a run. The executor outlives the call.
Async<JobResult<Verification>> verify(Executor &executor, ProjectRef project, Analysis analysis,
                                      VerifyOptions options);

} // namespace tlsp

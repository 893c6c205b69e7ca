#pragma once

#include "core/verify/Verification.h"

namespace tlsp {

/// One function that a script changed. Only one that computes the same is timed.
struct TimedFunction {
  VerifiedFunction verified;
  std::optional<execute::Timing> before = {};
  std::optional<execute::Timing> after = {};
  /// Why one that is the same has no times.
  std::string obstacle = {};

  double speedup() const { return before->median / after->median; }
  /// Where the ops before the script give a count.
  std::optional<double> gigaflops(const execute::Timing &timing) const;
  /// What a reader has to know beside the times, each a clause.
  std::vector<std::string> caveats() const;
};

struct Benchmark {
  std::vector<TimedFunction> functions;
  /// As in `Verification`.
  std::vector<Finding> findings;
};

/// Verifies the changed functions, and then times each before and after. `analysis` is that of a
/// run. The executor outlives the call, and does nothing else meanwhile.
Async<JobResult<Benchmark>> benchmark(Executor &executor, ProjectRef project, Analysis analysis,
                                      ProgressListener onProgress);

JobResult<Benchmark> withoutTimes(JobResult<Verification> result);

} // namespace tlsp

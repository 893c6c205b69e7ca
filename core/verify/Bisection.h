#pragma once

#include "core/verify/Reference.h"

namespace tlsp {

/// Where in a run a function's results change.
struct Culprit {
  /// The steps that may have done it, in order. After the last one the results differ, and after
  /// the others the function cannot be executed. Empty if the trace lacks the step.
  std::vector<const Step *> steps;
  /// Why not, if there are others.
  std::string obstacle;
  /// The function after the last of them, and how it differs.
  std::string text;
  execute::Comparison difference;
};

/// `steps` is the trace of the run that left `last`, which differs. All of them outlive the call.
Async<Culprit> bisect(Executor &executor, Reference &reference, const std::vector<Step> &steps,
                      const execute::FunctionText &last, execute::Comparison difference);

} // namespace tlsp

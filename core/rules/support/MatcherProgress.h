#pragma once

#include "core/engines/StepObserver.h"
#include "core/ir/SourceIndex.h"

namespace tlsp {

/// False if the matcher asks its argument for another op name, or for a structured op and this is
/// none. However far such an op gets, it is no near miss.
bool isForKindOf(mlir::Operation *matcher, mlir::Operation *candidate);

/// Follows an observer's steps, to tell how far each attempt of a matcher got.
class MatcherProgress {
public:
  struct Attempt {
    std::uint32_t passed = 0;
    bool isRightKind = true;
    /// Why its last step failed, with the values that it compared.
    std::string complaint = {};

    bool isCloserThan(const Attempt &other) const {
      return std::tie(isRightKind, passed) > std::tie(other.isRightKind, other.passed);
    }
  };

  void afterStep(const SourceIndex &source, const RunningStep &step, const StepResult &result,
                 bool wordsComplaint);
  bool hasPassedAStep() const { return current.passed > 0; }
  /// `candidate` is null if a driver has tried it.
  Attempt endAttempt(mlir::Operation *matcher, mlir::Operation *candidate);

private:
  Attempt current;
};

} // namespace tlsp

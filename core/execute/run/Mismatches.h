#pragma once

#include "core/execute/run/Array.h"
#include "core/project/ExecutionSettings.h"

#include "llvm/ADT/BitVector.h"

namespace tlsp::execute {

/// The scalars of one output that differ, and have not been excused so far.
class Mismatches {
public:
  /// The arrays have one shape, and outlive this.
  Mismatches(const Array &before, const Array &after, ScalarType narrowestFloat,
             const ExecutionSettings &settings);

  /// `again` is the function before the script, with other bytes in its fresh memory.
  void excuseUninitialised(const Array &again);
  /// Excuses what is no further from the result in `f64` than rounding has taken `before`.
  void excuseRounding(const Array &wide);

  /// Both by position. A NaN or an uninitialised scalar has no value to keep.
  llvm::BitVector differs;
  llvm::BitVector hasValue;

private:
  bool isClose(double expected, double actual) const;

  const Array &before;
  const Array &after;
  double relative;
  double absolute;
};

} // namespace tlsp::execute

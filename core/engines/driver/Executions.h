#pragma once

#include "core/engines/driver/Instrumentation.h"
#include "core/trace/Trace.h"

#include <deque>

namespace tlsp {

struct StepExecution;

/// What a probe showed of one handle.
struct Probed {
  /// Printed ops, or the text of a remark.
  llvm::StringRef text;
  /// Counted only if there are more ops than were printed.
  std::uint32_t count = 0;
};

struct BlockExecution {
  mlir::Block *block = nullptr;
  StepExecution *owner = nullptr;
  std::vector<StepExecution *> steps = {};
  llvm::SmallDenseMap<mlir::Value, Probed, 2> handles{};
  bool finished = false;
  /// Set if it is the body of a matcher that `owner` is trying.
  mlir::Operation *matcher = nullptr;

  bool isRejection() const { return matcher && !finished; }
};

struct StepExecution {
  mlir::Operation *op = nullptr;
  /// Null for an entry point.
  BlockExecution *within = nullptr;
  std::vector<BlockExecution *> blocks = {};
  bool finished = false;
  /// kNoStep in a matcher that said no. How many of those there are depends on the probes, since a
  /// script that lies in its payload offers them to its matchers.
  StepId id = kNoStep;
  std::uint64_t microseconds = 0;
  /// These point into the driver's output.
  llvm::StringRef output = {};
  llvm::StringRef before = {};
  llvm::StringRef after = {};
};

/// The steps of a driver's run, as its markers show them. A step whose block did not go on failed.
class Executions {
public:
  /// Ids start after `base`. The invocation must outlive this.
  Executions(const SourceIndex &source, const Instrumentation &probes, const Invocation &invocation,
             StepId base);

  std::vector<StepExecution *> entries;
  /// The steps that were running when the output ended, outermost first.
  std::vector<StepExecution *> unfinished;

  /// Null if there is none.
  const StepExecution *find(StepId id) const;

private:
  class Reader;

  std::deque<StepExecution> steps;
  std::deque<BlockExecution> blocks;
};

} // namespace tlsp

#pragma once

#include "core/engines/builtin/Summaries.h"

#include <functional>

namespace tlsp {

/// A step that is not in the trace yet.
struct StepDraft {
  Step step;
  /// Holdings whose payload is not summarised yet, by index.
  std::vector<std::pair<std::size_t, Payload>> unsummarised;
  /// How many items each of its associations describes; none if the step is not recorded at all.
  std::optional<std::size_t> mostItems;
  bool inMatcher = false;
};

/// Turns steps into plain records, within bounds: the steps of a matcher are kept only if it
/// accepts, and an op that runs very often is described ever more briefly, then not at all.
class TraceRecorder {
public:
  TraceRecorder(const SourceIndex &source, const PayloadTable &table,
                const std::function<void(Step)> &emit)
      : source(source), table(table), emit(emit) {}

  StepDraft begin(const RunningStep &step, const StepDraft *parent, std::uint32_t iteration);
  void addDefinition(StepDraft &draft, Association::Role role, mlir::Value handle,
                     const Payload &payload);
  void addUse(StepDraft &draft, Association::Role role, mlir::OpOperand &use,
              const Payload &payload, bool consumed);
  void addInvalidated(StepDraft &draft,
                      llvm::ArrayRef<std::pair<mlir::Value, Invalidation>> invalidated);
  void finish(mlir::Operation *op, StepDraft draft);
  void endMatcherAttempt(bool accepted);
  /// The text has changed.
  void forgetSpans() { operandSpans.clear(); }

private:
  Association &add(StepDraft &draft, Association::Role role, mlir::Value handle,
                   const Payload &payload);

  const SourceIndex &source;
  const PayloadTable &table;
  /// Null if no trace is wanted.
  const std::function<void(Step)> &emit;
  llvm::DenseMap<mlir::Operation *, std::uint32_t> timesRecorded;
  llvm::DenseMap<mlir::OpOperand *, Span> operandSpans;
  std::vector<std::pair<mlir::Operation *, StepDraft>> attempt;
};

} // namespace tlsp

#include "core/engines/builtin/TraceRecorder.h"

#include "core/ir/ScriptOps.h"

namespace tlsp {

static constexpr std::size_t kMostInvalidated = 200;

StepDraft TraceRecorder::begin(const RunningStep &step, const StepDraft *parent,
                               std::uint32_t iteration) {
  StepDraft draft;
  std::uint32_t times = timesRecorded.lookup(step.op);
  if (!emit || (parent && !parent->mostItems) || times >= kMostRecordedRuns)
    return draft;
  draft.mostItems = times < kFullyDescribedRuns ? kMostTracedItems : 1;
  draft.inMatcher = step.matcher != nullptr;
  draft.step = {.id = step.id,
                .parent = step.parent ? step.parent->id : kNoStep,
                .opName = writtenName(step.op).str(),

                .nameSpan = source.nameSpan(step.op),
                .iteration = iteration,
                .sequence = sequenceName(step.op).str(),
                .listsAllInvalidated = true};
  return draft;
}

Association &TraceRecorder::add(StepDraft &draft, Association::Role role, mlir::Value handle,
                                const Payload &payload) {
  Span definition = source.definitionSpan(handle);
  Association &association = draft.step.associations.emplace_back(
      Association{role, source.name(handle), definition, definition, handleKind(handle.getType())});
  // A matcher changes nothing, so its payload can wait until it is known to be wanted.
  if (draft.inMatcher)
    draft.unsummarised.emplace_back(draft.step.associations.size() - 1, payload);
  else
    summarise(association, payload, table, source, draft.mostItems.value_or(0));
  return association;
}

void TraceRecorder::addDefinition(StepDraft &draft, Association::Role role, mlir::Value handle,
                                  const Payload &payload) {
  if (draft.mostItems && source.hasName(handle))
    add(draft, role, handle, payload);
}

void TraceRecorder::addUse(StepDraft &draft, Association::Role role, mlir::OpOperand &use,
                           const Payload &payload, bool consumed) {
  if (!draft.mostItems)
    return;
  Association &association = add(draft, role, use.get(), payload);
  auto [span, isNew] = operandSpans.try_emplace(&use);
  if (isNew)
    span->second = source.operandSpan(use);
  association.at = span->second;
  association.consumed = consumed;
}

void TraceRecorder::addInvalidated(
    StepDraft &draft, llvm::ArrayRef<std::pair<mlir::Value, Invalidation>> invalidated) {
  if (!draft.mostItems)
    return;
  draft.step.listsAllInvalidated &= invalidated.size() <= kMostInvalidated;
  for (const auto &[handle, invalidation] : invalidated.take_front(kMostInvalidated))
    if (source.hasName(handle))
      draft.step.invalidated.push_back(invalidation.of(handle, source));
}

void TraceRecorder::finish(mlir::Operation *op, StepDraft draft) {
  if (!draft.mostItems || !emit)
    return;
  // Only now, since the entry point's text can change while it runs.
  draft.step.span = source.statementSpan(op);
  if (draft.inMatcher) {
    attempt.emplace_back(op, std::move(draft));
    return;
  }
  for (const auto &[index, payload] : draft.unsummarised)
    summarise(draft.step.associations[index], payload, table, source, *draft.mostItems);
  ++timesRecorded[op];
  emit(std::move(draft.step));
}

void TraceRecorder::endMatcherAttempt(bool accepted) {
  if (accepted) {
    for (auto &[op, draft] : attempt) {
      draft.inMatcher = false;
      finish(op, std::move(draft));
    }
  }
  attempt.clear();
}

} // namespace tlsp

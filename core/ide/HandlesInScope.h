#pragma once

#include "core/ide/HandleIndex.h"

namespace tlsp {

/// A handle as it stands after some step.
struct HandleState {
  const HandleRecord *record;
  /// Null while it lives.
  const InvalidatedHandle *invalidation;
  /// What it held when last seen; null without a run.
  const Association *association;
  /// The step that was to define it and failed; else null.
  const Step *failedDefinition = nullptr;
};

/// The handles in scope after the statement at `offset`, in source order. If `step` is given, it is
/// the execution of that statement to look at.
std::vector<HandleState> handlesAfter(const FileView &view, const HandleIndex &index, Offset offset,
                                      const Step *step);

/// The origins of all that an association lists.
std::vector<PayloadOrigin> originsOf(const Association &association);

/// The source payload that the handle at `offset` holds there, or that its payload was made from.
/// The spans are those of the view's trace.
std::vector<Span> payloadSourcesAt(const FileView &view, Offset offset);

/// What the handle last held at a place above `offset`.
std::optional<AssociationAtStep> lastAssociationAbove(const HandleRecord &record, Offset offset);

} // namespace tlsp

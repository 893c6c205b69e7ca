#pragma once

#include "core/ide/FileView.h"

#include <map>

namespace tlsp {

/// One time that the run saw a handle.
struct AssociationAtStep {
  const Step *step;
  const Association *association;
};

/// The static facts and the trace of one handle, joined.
struct HandleRecord {
  std::string name;
  Range definition;
  HandleKind kind = HandleKind::Op;
  /// Null if only the trace knows it.
  const HandleFacts *facts = nullptr;
  /// In the order of the steps.
  std::vector<AssociationAtStep> associations;
  /// In text order. Where a run reached an op, its verdict has replaced the static guess.
  std::vector<const InvalidatedHandle *> invalidations;
  /// The outermost `foreach` that kills it and then runs again, so that it is dead in all the body.
  const Statement *killingLoop = nullptr;
  /// The execution of its own statement that failed and so ended its block; else null.
  const Step *failedDefinition = nullptr;
};

/// The handles that one file defines. It points into the view's analyses.
class HandleIndex {
public:
  explicit HandleIndex(const FileView &view);

  /// By the offset of the definition; a group `%loops:2` has a record for each result.
  const std::map<Offset, std::vector<HandleRecord>> &byDefinition() const { return records; }
  /// The handle that a mention means, or all of a group at its definition.
  std::vector<const HandleRecord *> recordsOf(const Mention &mention) const;
  /// Why the handle is dead for an operand at `offset`; null if it is alive there.
  const InvalidatedHandle *invalidationAt(const HandleRecord &record, Offset offset) const;
  /// The associations at this very mention, one for each execution.
  std::vector<AssociationAtStep> associationsAt(const HandleRecord &record, Offset offset) const;

private:
  HandleRecord *recordFor(Range definition, const std::string &name, HandleKind kind);
  void addStep(const Step &step);
  void addFailedDefinitions(const SectionAnalysis &section);
  void addKillingLoops(const SectionAnalysis &section);
  void addStaticFacts(HandleRecord &record, const std::map<Offset, const Step *> &succeeded) const;

  FileView view;
  std::map<Offset, std::vector<HandleRecord>> records;
};

} // namespace tlsp

#include "core/ide/HandlesInScope.h"

#include "core/ide/preview/Preview.h"

#include <algorithm>
#include <set>

namespace tlsp {
namespace {

/// The step itself if nothing ran inside it.
StepId lastStepWithin(const Analysis &analysis, const Step &step) {
  StepId last = step.id;
  for (const Step &later : analysis.sections[sectionOfStep(step.id)].steps) {
    if (later.id <= step.id)
      continue;
    if (later.parent < step.id)
      break;
    last = later.id;
  }
  return last;
}

/// As in the next call of a sequence whose failure its caller suppresses.
bool isDefinedAgain(const HandleRecord &record, const Step &failed, StepId upTo) {
  return std::ranges::any_of(record.associations, [&](AssociationAtStep seen) {
    return seen.association->role == Association::Role::Result && failed.id < seen.step->id &&
           seen.step->id <= upTo;
  });
}

/// Where to ask what is visible: after an op, or at the end of a sequence's body.
Offset scopeOffset(const Outline &outline, Offset offset) {
  const Statement *statement = outline.statementAt(offset);
  if (!statement)
    return offset;
  for (RegionId id : statement->regions)
    if (Range body = outline.regions[id].range; body.begin < offset && offset < body.end)
      return offset;
  const Statement *parent = outline.parentOf(*statement);
  if (!statement->regions.empty() && !(parent && isInScript(outline, *parent)))
    return outline.regions[statement->regions.back()].range.end - 1;
  return statement->range.end;
}

} // namespace

std::vector<HandleState> handlesAfter(const FileView &view, const HandleIndex &index, Offset offset,
                                      const Step *step) {
  const Outline &outline = view.outline();
  Offset point = scopeOffset(outline, offset);
  std::set<Offset> visible;
  for (const Definition *definition : view.names.visibleAt(point, NameKind::Value))
    visible.insert(outline.tokens[definition->token].range.begin);
  if (const Statement *statement = outline.statementAt(offset);
      statement && statement->nameToken != kNoId)
    for (TokenId result = statement->firstToken; result < statement->nameToken; ++result)
      visible.insert(outline.tokens[result].range.begin);

  StepId last = step ? lastStepWithin(view.traced.analysis(), *step) : ~kNoStep;
  std::vector<HandleState> states;
  for (Offset definition : visible) {
    auto group = index.byDefinition().find(definition);
    if (group == index.byDefinition().end())
      continue;
    for (const HandleRecord &record : group->second) {
      // One past the statement, so that what it consumes itself counts as dead.
      HandleState state{&record, index.invalidationAt(record, point + 1), nullptr};
      for (AssociationAtStep seen : record.associations)
        if (seen.step->id <= last && seen.association->at.range.begin < point)
          state.association = seen.association;
      if (const Step *failed = record.failedDefinition;
          failed && failed->id <= last && !(step && isDefinedAgain(record, *failed, last)))
        state.failedDefinition = failed;
      states.push_back(state);
    }
  }
  return states;
}

std::optional<AssociationAtStep> lastAssociationAbove(const HandleRecord &record, Offset offset) {
  std::optional<AssociationAtStep> last;
  for (AssociationAtStep seen : record.associations)
    if (seen.association->at.range.begin < offset)
      last = seen;
  return last;
}

std::vector<PayloadOrigin> originsOf(const Association &association) {
  std::vector<PayloadOrigin> origins;
  for (const PayloadItem &item : association.items)
    if (item.source)
      origins.push_back({item.id, *item.source, item.madeBy != kNoStep});
  origins.insert(origins.end(), association.moreOrigins.begin(), association.moreOrigins.end());
  return origins;
}

std::vector<Span> payloadSourcesAt(const FileView &view, Offset offset) {
  std::vector<Span> sources;
  std::optional<Mention> mention = view.names.mentionAt(offset);
  if (!mention)
    return sources;
  Offset begin = view.outline().tokens[mention->token].range.begin;
  HandleIndex index(view);
  std::set<Span> listed;
  for (const HandleRecord *record : index.recordsOf(*mention)) {
    std::vector<AssociationAtStep> associations = index.associationsAt(*record, begin);
    if (std::optional<AssociationAtStep> last = lastAssociationAbove(*record, begin);
        last && associations.empty())
      associations.push_back(*last);
    std::map<PayloadId, Span> sourceOf;
    for (AssociationAtStep seen : record->associations)
      for (const PayloadOrigin &origin : originsOf(*seen.association))
        sourceOf[origin.id] = origin.source;
    for (AssociationAtStep seen : associations)
      for (PayloadId id : seen.association->ids)
        if (auto found = sourceOf.find(id);
            found != sourceOf.end() && listed.insert(found->second).second)
          sources.push_back(found->second);
  }
  return sources;
}

} // namespace tlsp

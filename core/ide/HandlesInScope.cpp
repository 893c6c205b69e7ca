#include "core/ide/HandlesInScope.h"

#include "core/ide/Preview.h"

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

std::vector<HandleState> handlesAfter(const Viewpoint &view, const HandleIndex &index,
                                      Offset offset, const Step *step) {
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
      HandleState state{&record, index.deathAtUse(record, point + 1), nullptr};
      for (Sighting sighting : record.sightings)
        if (sighting.step->id <= last && sighting.holding->at.range.begin < point)
          state.holding = sighting.holding;
      states.push_back(state);
    }
  }
  return states;
}

std::optional<Sighting> lastSightingAbove(const HandleRecord &record, Offset offset) {
  std::optional<Sighting> last;
  for (Sighting sighting : record.sightings)
    if (sighting.holding->at.range.begin < offset)
      last = sighting;
  return last;
}

std::vector<PayloadOrigin> originsOf(const Holding &holding) {
  std::vector<PayloadOrigin> origins;
  for (const PayloadItem &item : holding.items)
    if (item.source)
      origins.push_back({item.id, *item.source, item.madeBy != kNoStep});
  origins.insert(origins.end(), holding.moreOrigins.begin(), holding.moreOrigins.end());
  return origins;
}

std::vector<Span> payloadSourcesAt(const Viewpoint &view, Offset offset) {
  std::vector<Span> sources;
  std::optional<Mention> mention = view.names.mentionAt(offset);
  if (!mention)
    return sources;
  Offset begin = view.outline().tokens[mention->token].range.begin;
  HandleIndex index(view);
  std::set<Span> seen;
  for (const HandleRecord *record : index.recordsOf(*mention)) {
    std::vector<Sighting> sightings = index.sightingsAt(*record, begin);
    if (std::optional<Sighting> last = lastSightingAbove(*record, begin); last && sightings.empty())
      sightings.push_back(*last);
    std::map<PayloadId, Span> sourceOf;
    for (Sighting sighting : record->sightings)
      for (const PayloadOrigin &origin : originsOf(*sighting.holding))
        sourceOf[origin.id] = origin.source;
    for (Sighting sighting : sightings)
      for (PayloadId id : sighting.holding->ids)
        if (auto found = sourceOf.find(id);
            found != sourceOf.end() && seen.insert(found->second).second)
          sources.push_back(found->second);
  }
  return sources;
}

} // namespace tlsp

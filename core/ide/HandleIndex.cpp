#include "core/ide/HandleIndex.h"

#include "core/ide/preview/Preview.h"

#include <algorithm>

namespace tlsp {
namespace {

void addInvalidation(HandleRecord &record, const InvalidatedHandle &invalidation) {
  auto placeOf = [](const InvalidatedHandle *known) { return known->place().range; };
  auto next = std::ranges::lower_bound(record.invalidations, placeOf(&invalidation), {}, placeOf);
  if (next == record.invalidations.end() || placeOf(*next) != placeOf(&invalidation))
    record.invalidations.insert(next, &invalidation);
}

/// Whether the run shows that a handle outlived a step which it does not list as killing it.
bool outlives(const HandleRecord &record, const Step &step) {
  return step.listsAllInvalidated ||
         std::ranges::any_of(record.associations, [&](AssociationAtStep seen) {
           return seen.step->id > step.id ? seen.association->role == Association::Role::Operand &&
                                                seen.step->outcome == StepOutcome::Success
                                          : seen.association->count == 0;
         });
}

bool liesInBody(const Outline &outline, const Statement &statement, Offset offset) {
  return std::ranges::any_of(statement.regions, [&](RegionId id) {
    return outline.regions[id].range.begin < offset && offset < outline.regions[id].range.end;
  });
}

} // namespace

HandleIndex::HandleIndex(const FileView &view) : view(view) {
  for (const SectionAnalysis &section : view.own.analysis().sections)
    for (const HandleFacts &facts : section.handles)
      if (facts.definition.file == kMainFile)
        if (HandleRecord *record = recordFor(facts.definition.range, facts.name, facts.kind))
          record->facts = &facts;

  std::map<Offset, const Step *> succeeded;
  for (const SectionAnalysis &section : view.traced.analysis().sections) {
    for (const Step &step : section.steps) {
      addStep(step);
      if (step.nameSpan.file == view.file && step.outcome == StepOutcome::Success)
        succeeded[step.nameSpan.range.begin] = &step;
    }
    addFailedDefinitions(section);
    addKillingLoops(section);
  }
  for (auto &[offset, group] : records)
    for (HandleRecord &record : group)
      if (record.facts)
        addStaticFacts(record, succeeded);
}

void HandleIndex::addStaticFacts(HandleRecord &record,
                                 const std::map<Offset, const Step *> &succeeded) const {
  for (const InvalidatedHandle &invalidation : record.facts->invalidations) {
    auto ran = succeeded.find(invalidation.place().range.begin);
    if (invalidation.place().file == kMainFile &&
        (invalidation.certain || ran == succeeded.end() || !outlives(record, *ran->second)))
      addInvalidation(record, invalidation);
  }
  if (const std::optional<Span> &loop = record.facts->killingLoop;
      loop && loop->file == kMainFile && !record.killingLoop &&
      !succeeded.contains(loop->range.begin))
    record.killingLoop = view.outline().statementAt(loop->range.begin);
}

void HandleIndex::addFailedDefinitions(const SectionAnalysis &section) {
  for (auto step = section.steps.begin(); step != section.steps.end(); ++step) {
    if (step->span.file != view.file || step->outcome == StepOutcome::Success ||
        step->outcome == StepOutcome::Stopped)
      continue;
    // After a suppressed failure the block goes on, with empty results.
    auto next = std::find_if(step + 1, section.steps.end(),
                             [&](const Step &later) { return later.parent < step->id; });
    if (next != section.steps.end() && next->parent == step->parent &&
        next->iteration == step->iteration)
      continue;
    for (auto group = records.lower_bound(step->span.range.begin);
         group != records.end() && group->first < step->nameSpan.range.begin; ++group)
      for (HandleRecord &record : group->second)
        record.failedDefinition = &*step;
  }
}

void HandleIndex::addKillingLoops(const SectionAnalysis &section) {
  std::map<StepId, std::uint32_t> lastIteration;
  for (const Step &step : section.steps)
    if (step.iteration > 0)
      lastIteration[step.parent] = step.iteration;
  if (lastIteration.empty())
    return;
  const Analysis &analysis = view.traced.analysis();
  for (const Step &step : section.steps) {
    for (const InvalidatedHandle &handle : step.invalidated) {
      HandleRecord *record = handle.definition.file == view.file
                                 ? recordFor(handle.definition.range, handle.name, handle.kind)
                                 : nullptr;
      const Step *inner = &step;
      while (const Step *outer = record ? findStep(analysis, inner->parent) : nullptr) {
        if (outer->span.contains(handle.definition))
          break;
        if (outer->opName == "transform.foreach" && outer->span.contains(handle.place()) &&
            inner->iteration < lastIteration[outer->id])
          record->killingLoop = view.outline().statementAt(outer->nameSpan.range.begin);
        inner = outer;
      }
    }
  }
}

HandleRecord *HandleIndex::recordFor(Range definition, const std::string &name, HandleKind kind) {
  // An edit may have renamed or removed it since, and a result may have no name at all.
  std::optional<TokenId> token = view.outline().tokenAt(definition.begin);
  if (!token ||
      view.outline().text(view.outline().tokens[*token]) != name.substr(0, name.find('#')))
    return nullptr;
  Range range = view.outline().tokens[*token].range;
  std::vector<HandleRecord> &group = records[range.begin];
  auto found = std::ranges::find(group, name, &HandleRecord::name);
  return found != group.end() ? &*found : &group.emplace_back(HandleRecord{name, range, kind});
}

void HandleIndex::addStep(const Step &step) {
  for (const Association &association : step.associations)
    if (association.definition.file == view.file)
      if (HandleRecord *record =
              recordFor(association.definition.range, association.name, association.kind))
        record->associations.push_back({&step, &association});
  for (const InvalidatedHandle &handle : step.invalidated)
    if (handle.definition.file == view.file && handle.place().file == view.file)
      if (HandleRecord *record = recordFor(handle.definition.range, handle.name, handle.kind))
        addInvalidation(*record, handle);
}

std::vector<const HandleRecord *> HandleIndex::recordsOf(const Mention &mention) const {
  std::vector<const HandleRecord *> found;
  if (!mention.definition)
    return found;
  auto group = records.find(view.outline().tokens[mention.definition->token].range.begin);
  if (group == records.end())
    return found;
  std::string suffix = "#" + std::to_string(mention.indexInGroup);
  for (const HandleRecord &record : group->second)
    if (mention.isDefinition() || record.name.ends_with(suffix) ||
        (mention.indexInGroup == 0 && record.name.find('#') == std::string::npos))
      found.push_back(&record);
  return found;
}

const InvalidatedHandle *HandleIndex::invalidationAt(const HandleRecord &record,
                                                     Offset offset) const {
  if (record.invalidations.empty())
    return nullptr;
  const Outline &outline = view.outline();
  const Statement *user = outline.statementAt(offset);
  // Static facts know which branches exclude each other, and what a loop does to its next round.
  const HandleUse *use = nullptr;
  if (record.facts)
    for (const HandleUse &candidate : record.facts->uses)
      if (candidate.span.file == kMainFile && candidate.span.range.contains(offset))
        use = &candidate;
  for (const InvalidatedHandle *invalidation : record.invalidations) {
    const Statement *consumer = outline.statementAt(invalidation->place().range.begin);
    // An op consumes its operands before its body runs.
    if (invalidation->place().range.begin >= offset || !consumer ||
        (consumer == user && !liesInBody(outline, *consumer, offset)))
      continue;
    bool leadsHere =
        consumer->parent == kNoId || outline.regions[consumer->parent].range.touches(offset);
    const Statement *outer = outline.parentOf(*consumer);
    if (leadsHere || !outer || !outer->range.contains(offset))
      return invalidation;
  }
  if (record.killingLoop && liesInBody(outline, *record.killingLoop, offset))
    for (const InvalidatedHandle *invalidation : record.invalidations)
      if (record.killingLoop->range.contains(invalidation->place().range))
        return invalidation;
  return use && use->dead ? record.invalidations.front() : nullptr;
}

std::vector<AssociationAtStep> HandleIndex::associationsAt(const HandleRecord &record,
                                                           Offset offset) const {
  std::vector<AssociationAtStep> found;
  for (AssociationAtStep seen : record.associations)
    if (seen.association->at.file == view.file && seen.association->at.range.contains(offset))
      found.push_back(seen);
  return found;
}

} // namespace tlsp

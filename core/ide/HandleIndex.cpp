#include "core/ide/HandleIndex.h"

#include "core/ide/preview/Preview.h"

#include <algorithm>
#include <set>

namespace tlsp {
namespace {

/// The outermost transform op around `offset`.
Range sequenceAround(const Outline &outline, Offset offset) {
  Range range;
  for (const Statement *at = outline.statementAt(offset); at; at = outline.parentOf(*at))
    if (outline.name(*at).starts_with("transform."))
      range = at->range;
  return range;
}

void addDeath(HandleRecord &record, Demise death) {
  if (std::ranges::find(record.deaths, death.consumer, &Demise::consumer) == record.deaths.end())
    record.deaths.push_back(std::move(death));
}

} // namespace

HandleIndex::HandleIndex(const FileView &view) : view(view) {
  for (const SectionAnalysis &section : view.own.analysis().sections)
    for (const HandleFacts &facts : section.handles)
      if (facts.definition.file == kMainFile)
        if (HandleRecord *record = recordFor(facts.definition.range, facts.name, facts.kind))
          record->facts = &facts;

  std::set<Offset> succeeded;
  for (const SectionAnalysis &section : view.traced.analysis().sections) {
    for (const Step &step : section.steps) {
      addStep(step);
      if (step.nameSpan.file == view.file && step.outcome == StepOutcome::Success)
        succeeded.insert(step.nameSpan.range.begin);
    }
  }

  for (auto &[offset, group] : records) {
    for (HandleRecord &record : group) {
      if (record.facts)
        for (const HandleDeath &death : record.facts->deaths)
          if (death.consumer.file == kMainFile &&
              (death.certain || !succeeded.contains(death.consumer.range.begin)))
            addDeath(record, {death.consumer.range, death.reason, death.direct, death.certain});
      std::ranges::stable_sort(record.deaths, {}, &Demise::consumer);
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

/// A helper may kill its caller's handle; for the caller that happens at the call.
Range HandleIndex::placeInSequenceOf(const Step &step, Offset definition) const {
  Span sequence{view.file, sequenceAround(view.outline(), definition)};
  for (const Step *at = &step; at; at = findStep(view.traced.analysis(), at->parent))
    if (sequence.contains(at->nameSpan))
      return at->nameSpan.range;
  return {};
}

void HandleIndex::addStep(const Step &step) {
  for (const Association &association : step.associations)
    if (association.definition.file == view.file)
      if (HandleRecord *record =
              recordFor(association.definition.range, association.name, association.kind))
        record->associations.push_back({&step, &association});
  for (const KilledHandle &killed : step.killed) {
    if (killed.definition.file != view.file)
      continue;
    HandleRecord *record = recordFor(killed.definition.range, killed.name, HandleKind::Op);
    if (Range place = placeInSequenceOf(step, killed.definition.range.begin);
        record && !place.empty())
      addDeath(*record, {place, killed.reason, killed.direct, true});
  }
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

const Demise *HandleIndex::deathAtUse(const HandleRecord &record, Offset offset) const {
  if (record.deaths.empty())
    return nullptr;
  const Outline &outline = view.outline();
  const Statement *user = outline.statementAt(offset);
  // Static facts know which branches exclude each other, and what a loop does to its next round.
  const HandleUse *use = nullptr;
  if (record.facts)
    for (const HandleUse &candidate : record.facts->uses)
      if (candidate.span.file == kMainFile && candidate.span.range.contains(offset))
        use = &candidate;
  for (const Demise &death : record.deaths) {
    const Statement *consumer = outline.statementAt(death.consumer.begin);
    if (death.consumer.begin >= offset || !consumer || consumer == user)
      continue;
    bool leadsHere =
        consumer->parent == kNoId || outline.regions[consumer->parent].range.touches(offset);
    const Statement *outer = outline.parentOf(*consumer);
    if (leadsHere || !outer || !outer->range.contains(offset))
      return &death;
  }
  return use && use->dead ? &record.deaths.front() : nullptr;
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

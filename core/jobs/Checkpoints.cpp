#include "core/jobs/Checkpoints.h"

#include "core/jobs/JobStatus.h"
#include "core/project/Surroundings.h"
#include "core/syntax/ScriptLayout.h"

#include <algorithm>

namespace tlsp {
namespace {

constexpr std::size_t kMostCheckpoints = 8;
constexpr std::uint64_t kMostBytes = 256U << 20U;

} // namespace

bool Checkpoints::Entry::fits(const Project &project, const CheckpointPlan &plan) const {
  Range now = project.outline->sections[section].range;
  if (now.begin != checkpoint->place.section.begin || !haveSameSetup(inputs, project.inputs))
    return false;
  auto moves = checkpoint->place.findMoves(inputs, project.inputs, now);
  auto isMovedTo = [&](Range old, Range edited) {
    Span span{kMainFile, old};
    // Some passes write the lines of locations into the payload.
    bool keepsLines = std::ranges::none_of(
        *moves, [&](const TextMove &move) { return move.lines != 0 && move.precedes(span); });
    moveSpans(span, *moves);
    return keepsLines && span.range == edited;
  };
  return moves && std::ranges::equal(payloadOps, plan.payload.omitted, isMovedTo);
}

std::optional<CheckpointPlan> Checkpoints::plan(const Project &project, std::size_t section) const {
  const Inputs &inputs = project.inputs;
  // Jobs read TableGen files from the disk, so we would not see them change.
  if (!inputs.settings.tablegenFiles.empty() || inputs.driver || !inputs.payloadSections.empty() ||
      (inputs.runLine.copiesScript && !inputs.payload))
    return std::nullopt;
  std::optional<SeparablePayload> payload =
      separatePayload(*project.outline, project.outline->sections[section]);
  if (!payload)
    return std::nullopt;
  CheckpointPlan plan{{std::move(payload->ops), true}};
  auto recent = std::ranges::find_if(
      entries, [&](const Entry &entry) { return haveSameSetup(entry.inputs, inputs); });
  for (FileId id = 0; recent != entries.end() && id < inputs.files.size() && !plan.focus; ++id) {
    const SourceFile &old = recent->inputs.files[id];
    if (id == inputs.payload || old.hasSameText(inputs.files[id]))
      continue;
    Offset at = spliceBetween(old.text(), inputs.files[id].text()).range.begin;
    plan.focus = {id, {at, at}};
  }
  return plan;
}

std::vector<std::shared_ptr<Checkpoint>>
Checkpoints::find(const Project &project, std::size_t section, const CheckpointPlan &plan) {
  std::list<Entry> fitting;
  for (auto next = entries.begin(); next != entries.end();)
    if (auto entry = next++;
        entry->section == section && entry->checkpoint->control && entry->fits(project, plan))
      fitting.splice(fitting.end(), entries, entry);
  fitting.sort([](const Entry &a, const Entry &b) {
    return a.checkpoint->place.lastStep > b.checkpoint->place.lastStep;
  });
  std::vector<std::shared_ptr<Checkpoint>> found;
  std::ranges::transform(fitting, std::back_inserter(found), &Entry::checkpoint);
  entries.splice(entries.begin(), fitting);
  return found;
}

void Checkpoints::add(const Project &project, std::size_t section, const CheckpointPlan &plan,
                      Checkpoint checkpoint) {
  const Inputs &inputs = project.inputs;
  if (!std::ranges::all_of(checkpoint.place.unreached, [&](Span span) {
        return span.file < inputs.files.size() &&
               inputs.files[span.file].whole().contains(span.range);
      }))
    return;
  auto isOfThisFile = [&](const Entry &entry) {
    return entry.inputs.main().path() == inputs.main().path();
  };
  // An older one at the same step has lost its use to this one.
  std::erase_if(entries, [&](const Entry &entry) {
    return !entry.checkpoint->control ||
           (isOfThisFile(entry) && entry.checkpoint->place.lastStep == checkpoint.place.lastStep);
  });
  entries.push_front(
      {std::make_shared<Checkpoint>(std::move(checkpoint)), inputs, section, plan.payload.omitted});

  std::size_t count = 0;
  std::uint64_t bytes = 0;
  std::erase_if(entries, [&](const Entry &entry) {
    bytes += entry.checkpoint->bytes;
    // Those of one run share most of their memory, and a large model needs them most.
    bool isCurrent = ++count <= kCheckpointsPerJob && isOfThisFile(entry);
    return !isCurrent && (count > kMostCheckpoints || bytes > kMostBytes);
  });
}

void Checkpoints::forget(const std::string &path) {
  std::erase_if(entries, [&](const Entry &entry) { return entry.inputs.main().path() == path; });
}

} // namespace tlsp

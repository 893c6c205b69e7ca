#include "core/jobs/Checkpoints.h"

#include "core/project/Surroundings.h"
#include "core/syntax/ScriptLayout.h"

#include <algorithm>

namespace tlsp {
namespace {

constexpr std::size_t kMostCheckpoints = 8;
constexpr std::uint64_t kMostBytes = 256U << 20U;

} // namespace

bool Checkpoints::Entry::fits(const Project &project, std::size_t wanted) const {
  Range now = project.outline->sections[wanted].range;
  Range tail = checkpoint->place.tail;
  Offset after = range.end - tail.end;
  if (wanted != section || now.begin != range.begin || now.end < tail.begin + after ||
      !haveSameSurroundings(inputs, project.inputs))
    return false;
  const SourceFile &old = inputs.main();
  const SourceFile &edited = project.inputs.main();
  Range editedTail{tail.begin, now.end - after};
  // What the run has recorded holds offsets and line numbers of the text below.
  bool movesNothing =
      endsSection || (editedTail == tail && old.lineOf(tail.end) == edited.lineOf(tail.end));
  return movesNothing && old.slice({0, tail.begin}) == edited.slice({0, tail.begin}) &&
         old.slice({tail.end, range.end}) == edited.slice({editedTail.end, now.end});
}

std::optional<CheckpointPlan> Checkpoints::plan(const Project &project, std::size_t section) const {
  // Jobs read TableGen files from the disk, so we would not see them change.
  if (!project.inputs.settings.tablegenFiles.empty())
    return std::nullopt;
  std::optional<SeparablePayload> payload =
      separatePayload(*project.outline, project.outline->sections[section]);
  if (!payload)
    return std::nullopt;
  CheckpointPlan plan{{std::move(payload->ops), true}};
  const SourceFile &file = project.inputs.main();
  auto recent = std::ranges::find(entries, file.path(),
                                  [](const Entry &entry) { return entry.inputs.main().path(); });
  if (recent != entries.end())
    plan.focus =
        std::ranges::mismatch(file.text(), recent->inputs.main().text()).in1 - file.text().begin();
  return plan;
}

std::shared_ptr<Checkpoint> Checkpoints::find(const Project &project, std::size_t section,
                                              StepId before) {
  auto best = entries.end();
  for (auto entry = entries.begin(); entry != entries.end(); ++entry) {
    StepId last = entry->checkpoint->place.lastStep;
    if (entry->checkpoint->control && last < before &&
        (best == entries.end() || last > best->checkpoint->place.lastStep) &&
        entry->fits(project, section))
      best = entry;
  }
  if (best == entries.end())
    return nullptr;
  entries.splice(entries.begin(), entries, best);
  return best->checkpoint;
}

void Checkpoints::add(const Project &project, std::size_t section, Checkpoint checkpoint) {
  const Outline &outline = *project.outline;
  Range range = outline.sections[section].range;
  if (!range.contains(checkpoint.place.tail))
    return;
  // An older one at the same step has lost its use to this one.
  std::erase_if(entries, [&](const Entry &entry) {
    return !entry.checkpoint->control ||
           (entry.inputs.main().path() == outline.file.path() &&
            entry.checkpoint->place.lastStep == checkpoint.place.lastStep);
  });
  auto after = std::ranges::lower_bound(outline.tokens, checkpoint.place.tail.end, {},
                                        [](const Token &token) { return token.range.begin; });
  auto other = std::find_if(after, outline.tokens.end(),
                            [](const Token &token) { return token.kind != TokenKind::RBrace; });
  entries.push_front({std::make_shared<Checkpoint>(std::move(checkpoint)), project.inputs, section,
                      range, other == outline.tokens.end() || other->range.begin >= range.end});

  std::size_t count = 0;
  std::uint64_t bytes = 0;
  std::erase_if(entries, [&](const Entry &entry) {
    bytes += entry.checkpoint->bytes;
    ++count;
    return count > 1 && (count > kMostCheckpoints || bytes > kMostBytes);
  });
}

void Checkpoints::forget(const std::string &path) {
  std::erase_if(entries, [&](const Entry &entry) { return entry.inputs.main().path() == path; });
}

} // namespace tlsp

#include "core/ide/completion/PayloadOps.h"

#include "core/ide/preview/Preview.h"
#include "core/trace/OpCounts.h"

#include <algorithm>
#include <map>
#include <set>

namespace tlsp {
namespace {

/// The step that runs at `offset` or next, in the first run of the region; else the last before it.
const Step *nearestStep(const SectionAnalysis &section, Span region, Offset offset) {
  const Step *nearest = nullptr;
  for (const Step &step : section.steps) {
    if (!region.contains(step.span) ||
        (nearest && (step.parent != nearest->parent || step.iteration != nearest->iteration)))
      continue;
    nearest = &step;
    if (step.span.range.end >= offset)
      break;
  }
  return nearest;
}

/// A step's counts include its children's, so only those beside the path to it are added.
OpCounts countAround(const Analysis &analysis, const SectionAnalysis &section, const Step &target,
                     bool after) {
  OpCounts counts;
  counts.add(section.run.payloadBefore);
  std::set<StepId> path{kNoStep};
  for (const Step *step = findStep(analysis, target.parent); step;
       step = findStep(analysis, step->parent))
    path.insert(step->id);
  for (const Step &step : section.steps) {
    if (step.id > target.id || (step.id == target.id && !after))
      break;
    if (path.contains(step.parent) && !path.contains(step.id)) {
      counts.add(step.added);
      counts.add(step.removed, -1);
    }
  }
  return counts;
}

std::optional<OpCounts> countInRun(const FileView &view, RegionId region, Offset offset) {
  const Outline &outline = view.outline();
  const Analysis &analysis = view.traced.analysis();
  // A region that did not run, or is empty, sees what its owner saw.
  for (; region != kNoId; region = outline.statements[outline.regions[region].owner].parent)
    for (const SectionAnalysis &section : analysis.sections)
      if (const Step *step =
              nearestStep(section, {view.file, outline.regions[region].range}, offset);
          step && !section.run.payloadBefore.empty())
        return countAround(analysis, section, *step, step->span.range.end < offset);
  for (const SectionAnalysis &section : analysis.sections) {
    if (!section.run.payloadBefore.empty() &&
        (view.file != kMainFile || section.range.touches(offset))) {
      OpCounts counts;
      counts.add(section.run.payloadBefore);
      return counts;
    }
  }
  return std::nullopt;
}

OpCounts countInText(const Outline &outline, Offset offset) {
  OpCounts counts;
  Range section = outline.sections[outline.sectionAt(offset)].range;
  Offset endOfScript = 0;
  for (const Statement &statement : outline.statements) {
    std::string_view name = outline.name(statement);
    if (name.starts_with("transform."))
      endOfScript = std::max(endOfScript, statement.range.end);
    if (statement.kind == Statement::Kind::Op && statement.range.begin >= endOfScript &&
        section.contains(statement.range) && name.find('.') != std::string_view::npos)
      counts.add(name);
  }
  return counts;
}

} // namespace

std::vector<NameCount> payloadOpsAt(const FileView &view, RegionId region, Offset offset) {
  std::optional<OpCounts> counts = countInRun(view, region, offset);
  return (counts ? *counts : countInText(view.outline(), offset)).sorted();
}

} // namespace tlsp

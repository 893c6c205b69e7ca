#include "core/jobs/UnchangedSections.h"

#include "core/project/Surroundings.h"
#include "core/trace/TextMove.h"

#include <algorithm>

namespace tlsp {

/// A fix may reach into other sections, or pick a name by them.
static bool standsAlone(const SectionResult &result) {
  return std::ranges::all_of(result.findings,
                             [](const Finding &finding) { return finding.fixes.empty(); });
}

static bool mayNameLines(const SectionResult &result) {
  const SectionAnalysis &section = result.section;
  return !result.findings.empty() || !section.mlirDiagnostics.empty() || section.run.stoppedAt ||
         (section.hasScript && !section.runnable);
}

UnchangedSections::Known *UnchangedSections::update(const Project &project, bool run) {
  const Inputs &inputs = project.inputs;
  const std::vector<Section> &sections = project.outline->sections;
  // A driver and TableGen files can change unseen, and a template's values hold for the whole file.
  if (sections.size() < 2 || inputs.driver || !inputs.payloadSections.empty() ||
      !inputs.settings.tablegenFiles.empty() || !inputs.settings.defines.empty() ||
      inputs.settings.obstacle == Obstacle::Template) {
    forget(inputs.main().path());
    return nullptr;
  }
  Known &known = files[{inputs.main().path(), run}];
  if (!known.inputs.files.empty() &&
      known.inputs.main().sharedText() == inputs.main().sharedText() &&
      haveSameSurroundings(known.inputs, inputs))
    return &known;

  if (known.inputs.files.empty() || !haveSameSurroundings(known.inputs, inputs))
    known.results.clear();
  auto follows = [&](std::size_t index, SectionResult &result) {
    Range old = result.section.range;
    Range now = sections[index].range;
    TextMove move{kMainFile,
                  {{0, old.begin}, now.begin},
                  static_cast<std::int32_t>(inputs.main().lineOf(now.begin) -
                                            known.inputs.main().lineOf(old.begin))};
    if (known.inputs.main().slice(old) != inputs.main().slice(now) ||
        (move.lines != 0 && mayNameLines(result)))
      return false;
    if (old != now || move.lines != 0)
      forEachSpan(result, move);
    result.section.range = now;
    return true;
  };
  for (auto entry = known.results.begin(); entry != known.results.end();)
    entry = entry->first < sections.size() && follows(entry->first, entry->second)
                ? std::next(entry)
                : known.results.erase(entry);
  known.inputs = inputs;
  return &known;
}

std::optional<SectionResult> UnchangedSections::find(const Project &project, std::size_t section,
                                                     bool run) {
  Known *known = update(project, run);
  if (!known || !known->results.contains(section))
    return std::nullopt;
  return known->results.at(section);
}

void UnchangedSections::remember(const Project &project, std::size_t section, bool run,
                                 const SectionResult &result) {
  if (Known *known = update(project, run); known && standsAlone(result))
    known->results[section] = result;
}

void UnchangedSections::forget(const std::string &path) {
  for (bool run : {false, true})
    files.erase({path, run});
}

} // namespace tlsp

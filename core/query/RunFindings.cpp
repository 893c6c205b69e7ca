#include "core/query/RunFindings.h"

#include "core/findings/RuleIds.h"
#include "core/project/CommentFixes.h"
#include "core/project/SettingsLayer.h"
#include "core/syntax/ScriptLayout.h"

#include <algorithm>

namespace tlsp {

Span placeOfRun(const Project &project, const SectionAnalysis &section) {
  for (std::optional<Span> place : {section.run.stoppedAt, section.run.entry})
    if (place && place->file == kMainFile)
      return *place;
  const Outline &outline = *project.outline;
  auto statement = std::ranges::lower_bound(outline.statements, section.range.begin, {},
                                            [](const Statement &one) { return one.range.begin; });
  for (; statement != outline.statements.end() && statement->range.begin < section.range.end;
       ++statement)
    if (isScriptRoot(outline, *statement))
      return {kMainFile, outline.nameRange(*statement)};
  return {kMainFile, outline.file.lineRange(outline.file.lineOf(section.range.begin))};
}

static std::optional<Finding> checkSettingsWereMet(const Project &project,
                                                   const SectionAnalysis &section,
                                                   std::span<const Finding> found) {
  const RunSummary &run = section.run;
  if (run.obstacle == Obstacle::UnknownPass || run.obstacle == Obstacle::Preparation) {
    // The RUN line's own `mlir-opt` may have passes that ours lacks.
    bool isCertain = run.obstacle == Obstacle::Preparation || !project.inputs.runLine.isFollowed;
    Finding finding = badSettings(placeOfRun(project, section), run.reason,
                                  isCertain ? Severity::Error : Severity::Warning);
    finding.upstream = section.mlirDiagnostics;
    return finding;
  }
  bool lacksDialect =
      run.obstacle == Obstacle::UnknownDialect || run.obstacle == Obstacle::UnregisteredOps;
  bool lacksEntry = run.obstacle == Obstacle::NoEntryPoint &&
                    std::ranges::find(found, rule::kEntryPoint, &Finding::rule) == found.end();
  if (!project.runDemand || !(lacksDialect || lacksEntry || run.obstacle == Obstacle::NoPayload ||
                              run.obstacle == Obstacle::UnboundArguments))
    return std::nullopt;
  return badSettings({kMainFile, *project.runDemand}, "this asks for a run, but " + run.reason,
                     lacksDialect ? Severity::Warning : Severity::Error);
}

std::optional<Finding> checkRunHappened(const Project &project, const SectionAnalysis &section,
                                        std::span<const Finding> found) {
  const RunSummary &run = section.run;
  if (!section.hasScript || run.status != RunStatus::Unavailable || run.obstacle == Obstacle::None)
    return std::nullopt;
  std::optional<Finding> finding = checkSettingsWereMet(project, section, found);
  if (project.inputs.settings.severities.contains(rule::kNotRun) &&
      (!finding || finding->severity != Severity::Error))
    finding = {rule::kNotRun, Severity::Error, placeOfRun(project, section),
               (run.stoppedAt ? "the run stopped early: " : "the script was not run: ") +
                   run.reason};
  if (finding && !run.remedy.empty())
    finding->fixes.push_back(addSettingsFix(project.inputs.main(), run.remedy));
  return finding;
}

} // namespace tlsp

#include "core/ide/preview/RunReport.h"

#include "core/ide/HandleIndex.h"
#include "core/ide/Wording.h"
#include "core/source/Spelling.h"

#include "llvm/Support/Path.h"

#include <algorithm>

namespace tlsp {
namespace {

std::string placeOf(const LatestAnalysis &latest, Span span) {
  const SourceFile &file = latest.file(span.file);
  return (span.file == kMainFile ? "line " : llvm::sys::path::filename(file.path()).str() + ":") +
         std::to_string(file.lineOf(span.range.begin) + 1);
}

} // namespace

std::size_t countSteps(const SectionAnalysis &section) {
  return static_cast<std::size_t>(std::ranges::count_if(
      section.steps, [](const Step &step) { return step.parent != kNoStep; }));
}

std::string describeRun(const LatestAnalysis &latest, const SectionAnalysis &section) {
  const RunSummary &run = section.run;
  if (run.status == RunStatus::Applied)
    return "applied " + countOf(countSteps(section), "step") + " in " +
           formatDuration(run.microseconds);
  bool failed = run.status == RunStatus::Failed;
  if (run.stoppedAt)
    return (failed ? "failed at " : "stopped at ") + placeOf(latest, *run.stoppedAt);
  return (failed ? "failed: " : "not run: ") + run.reason.substr(0, run.reason.find('\n'));
}

std::string describeRuns(const LatestAnalysis &latest) {
  std::vector<const SectionAnalysis *> scripts;
  std::size_t applied = 0;
  for (const SectionAnalysis &section : latest.analysis().sections) {
    if (section.run.status == RunStatus::Failed)
      return describeRun(latest, section);
    if (section.hasScript)
      scripts.push_back(&section);
    applied += section.run.status == RunStatus::Applied ? 1 : 0;
  }
  if (scripts.empty())
    return "no script";
  if (scripts.size() == 1 || applied == 0)
    return describeRun(latest, *scripts.front());
  return "applied " + std::to_string(applied) + " of " + countOf(scripts.size(), "script");
}

std::vector<EntryPoint> entryPoints(const Names &names, std::string_view configured) {
  const Outline &outline = names.outline();
  std::vector<EntryPoint> found;
  for (StatementId id = 0; id < outline.statements.size(); ++id) {
    const Statement &statement = outline.statements[id];
    const Definition *symbol = names.symbolOf(id);
    if (!symbol || statement.regions.empty() ||
        outline.name(statement) != "transform.named_sequence")
      continue;
    std::string_view name = names.bareName(symbol->token);
    found.push_back({std::string(name), outline.tokens[symbol->token].range, name == configured});
  }
  return found;
}

std::vector<RunLens> runLenses(const FileView &view, std::string_view configuredEntry) {
  std::vector<EntryPoint> named = entryPoints(view.names, configuredEntry);
  std::vector<RunLens> lenses;
  for (const SectionAnalysis &section : view.own.analysis().sections) {
    auto entry = std::ranges::find_if(named, [&](const EntryPoint &candidate) {
      return candidate.selected && section.range.contains(candidate.range);
    });
    if (section.run.entry && section.run.entry->file == kMainFile)
      lenses.push_back({section.run.entry->range, describeRun(view.own, section)});
    else if (entry != named.end())
      lenses.push_back({entry->range, describeRun(view.own, section)});
  }
  return lenses;
}

Decorations decorations(const FileView &view) {
  Decorations result;
  HandleIndex index(view);
  for (const auto &[definition, group] : index.byDefinition()) {
    for (const HandleRecord &record : group) {
      if (!record.facts)
        continue;
      for (const HandleUse &use : record.facts->uses) {
        if (use.span.file != kMainFile)
          continue;
        if (index.invalidationAt(record, use.span.range.begin))
          result.deadHandles.push_back(use.span.range);
        else if (use.consumes)
          result.consumed.push_back(use.span.range);
      }
    }
  }
  std::ranges::sort(result.deadHandles);
  std::ranges::sort(result.consumed);

  std::map<Range, Decorations::Executed> executed;
  for (const SectionAnalysis &section : view.traced.analysis().sections) {
    for (const Step &step : section.steps) {
      if (step.nameSpan.file != view.file)
        continue;
      Decorations::Executed &entry = executed[step.nameSpan.range];
      entry = {step.nameSpan.range, std::max(entry.outcome, step.outcome), entry.count + 1};
    }
  }
  for (const auto &[range, entry] : executed)
    result.executed.push_back(entry);
  return result;
}

} // namespace tlsp

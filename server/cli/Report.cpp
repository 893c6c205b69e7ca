#include "server/cli/Report.h"

#include "core/project/Files.h"
#include "core/query/RunFindings.h"

namespace tlsp::cli {

LineColumn Place::at(Offset offset) const {
  LineColumn position = source.position(offset, ColumnUnit::CodePoint);
  return {position.line + 1, position.column + 1};
}

Report::Report(const std::vector<std::string> &paths) {
  for (const std::string &path : paths)
    if (byAbsolutePath.emplace(absolutePath(path), entries.size()).second)
      entries.push_back({path, false, {}});
}

FileReport &Report::fileAt(const std::string &path) {
  auto [entry, isNew] = byAbsolutePath.emplace(absolutePath(path), entries.size());
  if (isNew)
    entries.push_back({displayPath(path), false, {}});
  return entries[entry->second];
}

std::vector<Reported> Report::add(const Project &project, std::vector<Finding> findings) {
  fileAt(project.inputs.main().path()).checked = true;
  auto placeOf = [&](Span span) {
    const SourceFile &source = project.inputs.files[span.file];
    return Place{fileAt(source.path()).path, source, span.range};
  };

  std::vector<Reported> added;
  for (Finding &finding : findings) {
    Place place = placeOf(finding.span);
    if (!seen.emplace(place.path, place.range, finding.rule, finding.message).second)
      continue;
    Reported &reported = added.emplace_back(Reported{std::move(finding), std::move(place), {}});
    for (const Related &related : reported.finding.related)
      reported.related.push_back(placeOf(related.span));
    fileAt(reported.place.source.path()).findings.push_back(reported);
  }
  return added;
}

void Report::addRuns(const Project &project, const Analysis &analysis) {
  const SourceFile &source = project.inputs.main();
  FileReport &file = fileAt(source.path());
  for (const SectionAnalysis &section : analysis.sections)
    if (section.hasScript)
      file.runs.push_back({{file.path, source, section.range},
                           {file.path, source, placeOfRun(project, section).range},
                           section.run});
}

std::vector<const FileReport *> Report::files() const {
  std::vector<const FileReport *> listed;
  for (const FileReport &file : entries)
    if (file.checked || !file.findings.empty())
      listed.push_back(&file);
  return listed;
}

std::size_t Report::count(Severity severity) const {
  std::size_t total = 0;
  for (const FileReport &file : entries)
    for (const Reported &reported : file.findings)
      total += reported.finding.severity == severity ? 1 : 0;
  return total;
}

} // namespace tlsp::cli

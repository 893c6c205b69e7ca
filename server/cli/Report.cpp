#include "server/cli/Report.h"

#include "core/project/Files.h"
#include "core/query/RunFindings.h"

#include "llvm/ADT/STLExtras.h"

namespace tlsp::cli {

LineColumn Place::at(Offset offset) const {
  LineColumn position = source.position(offset, ColumnUnit::CodePoint);
  return {position.line + 1, position.column + 1};
}

/// The numbers that `mlir-opt` gives, but with columns in characters if the line is known.
static LineColumn pointOf(const Place &place, LineColumn point) {
  return place.origin->range ? place.at(place.source.offset(point, ColumnUnit::Byte))
                             : LineColumn{point.line + 1, point.column + 1};
}

LineColumn Place::start() const { return origin ? pointOf(*this, origin->start) : at(range.begin); }
LineColumn Place::end() const { return origin ? pointOf(*this, origin->end) : at(range.end); }

Place placeOf(const Project &project, Span span) {
  const SourceFile &source = project.inputs.files[span.file];
  return {span.file == kMainFile ? source.path() : displayPath(source.path()), source, span.range};
}

std::string describeLine(const Project &project, Span span) {
  Place place = placeOf(project, span);
  return (span.file == kMainFile ? "line " : place.path + ":") + std::to_string(place.start().line);
}

static Place placeOfOrigin(const Origin &origin) {
  return {displayPath(origin.file.path()), origin.range ? origin.file : SourceFile(),
          origin.range.value_or(Range{}), origin};
}

const Place *Reported::generator() const {
  auto rank = [](const Place &other) {
    return std::pair(other.origin->range.has_value(), !other.path.starts_with('/'));
  };
  const Place *best = nullptr;
  for (auto [note, other] : llvm::zip(finding.related, related))
    if (note.origin && note.span == finding.span && (!best || rank(other) > rank(*best)))
      best = &other;
  return best;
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
      reported.related.push_back(related.origin ? placeOfOrigin(*related.origin)
                                                : placeOf(related.span));
    fileAt(reported.place.source.path()).findings.push_back(reported);
  }
  return added;
}

void Report::addRuns(const Project &project, const Analysis &analysis,
                     const Verification *verification) {
  const SourceFile &source = project.inputs.main();
  FileReport &file = fileAt(source.path());
  for (auto [index, section] : llvm::enumerate(analysis.sections))
    if (section.hasScript)
      file.runs.push_back(
          {{file.path, source, section.range},
           {file.path, source, placeOfRun(project, section).range},
           section.run,
           project.inputs.driver ? project.inputs.driver->name : "built-in",
           verification ? std::optional(verification->sections[index]) : std::nullopt});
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

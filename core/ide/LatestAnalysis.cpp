#include "core/ide/LatestAnalysis.h"

#include "core/project/Files.h"
#include "core/source/Assert.h"

#include <algorithm>

namespace tlsp {
namespace {

bool hasErrorIn(const Analysis &analysis, Range section) {
  return std::ranges::any_of(analysis.findings, [&](const Finding &finding) {
    return finding.severity == Severity::Error && finding.span.file == kMainFile &&
           section.touches(finding.span.range.begin);
  });
}

} // namespace

void LatestAnalysis::edit(Splice splice, SourceFile now) {
  precondition(splice.range.begin + splice.length <= now.size(), "the splice made this text");
  if (!known.sections.empty())
    unapplied.push_back(TextMove::of(kMainFile, splice, files[kMainFile], now));
  files[kMainFile] = std::move(now);
  settled = false;
  Range inserted = splice.inserted();
  Range earlier = changed ? mapThrough(*changed, splice) : inserted;
  changed = {std::min(earlier.begin, inserted.begin), std::max(earlier.end, inserted.end)};
}

void LatestAnalysis::outdate() {
  changed = Range{0, files[kMainFile].size()};
  settled = false;
}

const Analysis &LatestAnalysis::analysis() const {
  moveSpans(known.sections, unapplied);
  for (const TextMove &move : unapplied)
    for (SectionAnalysis &section : known.sections)
      section.range = mapThrough(section.range, move.splice);
  unapplied.clear();
  return known;
}

std::optional<FileId> LatestAnalysis::idOf(const SourceFile &wanted) const {
  for (FileId id = 0; id < files.size(); ++id)
    if (files[id].hasSameText(wanted) &&
        (files[id].path() == wanted.path() || isSameFile(files[id].path(), wanted.path())))
      return id;
  return std::nullopt;
}

bool LatestAnalysis::hasSteps() const {
  return std::ranges::any_of(known.sections,
                             [](const SectionAnalysis &section) { return !section.steps.empty(); });
}

void LatestAnalysis::learn(const Project &project, Analysis fresh, bool isFinal) {
  bool comparable =
      analysis().sections.size() == fresh.sections.size() &&
      std::ranges::equal(files, project.inputs.files, {}, &SourceFile::path, &SourceFile::path);
  for (FileId id = kMainFile + 1; comparable && id < files.size(); ++id) {
    const SourceFile &now = project.inputs.files[id];
    if (!files[id].hasSameText(now))
      forEachSpan(known.sections,
                  TextMove::of(id, spliceBetween(files[id].text(), now.text()), files[id], now));
  }
  bool keptSteps = false;
  for (std::size_t index = 0; comparable && index < fresh.sections.size(); ++index) {
    SectionAnalysis &section = fresh.sections[index];
    SectionAnalysis &earlier = known.sections[index];
    bool runToCome = section.runnable && !isFinal;
    if (!section.steps.empty() || earlier.steps.empty() ||
        !(runToCome || hasErrorIn(fresh, section.range)))
      continue;
    section.steps = std::move(earlier.steps);
    if (runToCome)
      section.run = std::move(earlier.run);
    keptSteps = true;
  }
  if (!keptSteps)
    changed.reset();
  fresh.findings.clear();
  fresh.renderings.clear();
  for (SectionAnalysis &section : fresh.sections)
    section.mlirDiagnostics.clear();
  known = std::move(fresh);
  files = project.inputs.files;
}

} // namespace tlsp

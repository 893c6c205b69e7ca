#include "core/ide/LatestAnalysis.h"

#include "core/project/Files.h"
#include "core/source/Assert.h"

#include <algorithm>

namespace tlsp {
namespace {

/// Moves every range of one file through some splices.
struct Mover {
  FileId file;
  std::span<const Splice> splices;

  void operator()(Range &range) const {
    for (Splice splice : splices)
      range = mapThrough(range, splice);
  }
  void operator()(Span &span) const {
    if (span.file == file)
      (*this)(span.range);
  }
  void operator()(std::optional<Span> &span) const {
    if (span)
      (*this)(*span);
  }
  void operator()(InvalidatedHandle &handle) const {
    (*this)(handle.definition);
    (*this)(handle.consumer.at);
    if (handle.call)
      (*this)(handle.call->at);
  }

  void operator()(HandleFacts &handle) const {
    (*this)(handle.definition);
    for (HandleUse &use : handle.uses)
      (*this)(use.span);
    std::ranges::for_each(handle.invalidations, *this);
    (*this)(handle.killingLoop);
  }
  void operator()(Step &step) const {
    (*this)(step.span);
    (*this)(step.nameSpan);
    for (Association &association : step.associations) {
      (*this)(association.at);
      (*this)(association.definition);
      for (PayloadItem &item : association.items)
        (*this)(item.source);
      for (PayloadOrigin &origin : association.moreOrigins)
        (*this)(origin.source);
    }
    std::ranges::for_each(step.invalidated, *this);
  }
  void operator()(SectionAnalysis &section) const {
    if (file == kMainFile)
      (*this)(section.range);
    (*this)(section.run.entry);
    (*this)(section.run.stoppedAt);
    std::ranges::for_each(section.handles, *this);
    std::ranges::for_each(section.steps, *this);
  }
};

bool hasErrorIn(const Analysis &analysis, Range section) {
  return std::ranges::any_of(analysis.findings, [&](const Finding &finding) {
    return finding.severity == Severity::Error && finding.span.file == kMainFile &&
           section.touches(finding.span.range.begin);
  });
}

} // namespace

Splice spliceBetween(std::string_view before, std::string_view after) {
  auto prefix = static_cast<Offset>(std::ranges::mismatch(before, after).in1 - before.begin());
  before.remove_prefix(prefix);
  after.remove_prefix(prefix);
  auto suffix = static_cast<Offset>(
      std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first -
      before.rbegin());
  return {{prefix, prefix + static_cast<Offset>(before.size()) - suffix},
          static_cast<Offset>(after.size()) - suffix};
}

Range mapThrough(Range range, Splice splice) {
  Offset newEnd = splice.range.begin + splice.length;
  auto shifted = [&](Offset offset) { return offset - splice.range.end + newEnd; };
  if (range.begin >= splice.range.end)
    return {shifted(range.begin), shifted(range.end)};
  if (range.end <= splice.range.begin)
    return range;
  Offset begin = range.begin <= splice.range.begin ? range.begin : newEnd;
  Offset end = range.end >= splice.range.end ? shifted(range.end) : splice.range.begin;
  return {begin, std::max(begin, end)};
}

void LatestAnalysis::edit(Splice splice, SourceFile now) {
  precondition(splice.range.begin + splice.length <= now.size(), "the splice made this text");
  files[kMainFile] = std::move(now);
  settled = false;
  if (!known.sections.empty())
    unapplied.push_back(splice);
  Range inserted{splice.range.begin, splice.range.begin + splice.length};
  Range earlier = changed ? mapThrough(*changed, splice) : inserted;
  changed = {std::min(earlier.begin, inserted.begin), std::max(earlier.end, inserted.end)};
}

void LatestAnalysis::outdate() {
  changed = Range{0, files[kMainFile].size()};
  settled = false;
}

const Analysis &LatestAnalysis::analysis() const {
  if (!unapplied.empty())
    std::ranges::for_each(known.sections, Mover{kMainFile, unapplied});
  unapplied.clear();
  return known;
}

std::optional<FileId> LatestAnalysis::idOf(const SourceFile &wanted) const {
  for (FileId id = 0; id < files.size(); ++id)
    if (files[id].text() == wanted.text() &&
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
    const std::string &now = project.inputs.files[id].text();
    if (files[id].text() != now) {
      Splice splice = spliceBetween(files[id].text(), now);
      std::ranges::for_each(known.sections, Mover{id, {&splice, 1}});
    }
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
  for (SectionAnalysis &section : fresh.sections)
    section.mlirDiagnostics.clear();
  known = std::move(fresh);
  files = project.inputs.files;
}

} // namespace tlsp

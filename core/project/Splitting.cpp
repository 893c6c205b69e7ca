#include "core/project/Splitting.h"

#include "core/findings/RuleIds.h"
#include "core/project/Files.h"
#include "core/syntax/OptCommand.h"
#include "core/syntax/Sections.h"

namespace tlsp {

std::vector<Finding> checkSplitMarkers(const Outline &outline) {
  const SourceFile &file = outline.file;
  std::vector<Finding> findings;
  Offset lineEnd = 0;
  for (Range marker : outline.splitMarkers) {
    if (marker.begin < lineEnd)
      continue;
    lineEnd = std::max(marker.end, file.lineRange(file.lineOf(marker.begin)).end);
    llvm::StringRef after = llvm::StringRef(file.slice({marker.end, lineEnd})).trim();
    const Statement *around = outline.statementAt(marker.begin);
    std::string harm;
    if (around && around->range.contains(marker))
      harm = "in the middle of an op";
    else if (!after.empty() && !after.starts_with("//"))
      harm = "and reads the rest of the line as code";
    else
      continue;
    findings.push_back(
        {rule::kSyntaxError,
         Severity::Error,
         {kMainFile, {marker.begin, lineEnd}},
         "--split-input-file on the RUN line cuts the file at this marker, " + harm});
  }
  return findings;
}

std::vector<Range> splitPayload(const SourceFile &file, const std::optional<std::string> &marker) {
  std::vector<Range> sections;
  if (isBytecode(file.text()))
    return sections;
  if (marker) {
    sections.push_back({0, file.size()});
    for (Range cut : findSplitMarkers(file, *marker)) {
      sections.back().end = cut.begin;
      sections.push_back({cut.end, file.size()});
    }
    return sections.size() > 1 ? sections : std::vector<Range>();
  }
  // This is done on each edit of the script, and most payloads are large and whole.
  if (!file.contains(kDefaultSplitMarker) && !file.contains("split-input-file"))
    return sections;
  Outline outline(file);
  for (const Section &section : outline.sections)
    if (outline.sections.size() > 1 && !section.statements.empty())
      sections.push_back(section.range);
  return sections;
}

} // namespace tlsp

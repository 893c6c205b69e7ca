#include "core/syntax/Sections.h"

#include "core/syntax/LitScript.h"
#include "core/syntax/OptCommand.h"

#include "llvm/ADT/STLExtras.h"

namespace tlsp {
namespace {

/// A line of its own with just five dashes, which another comment may follow. Longer lines of
/// dashes are headings.
bool isRuler(const SourceFile &file, Range comment) {
  llvm::StringRef text = file.slice(comment);
  if (!text.consume_front(kDefaultSplitMarker))
    return false;
  Offset lineStart = file.lineRange(file.lineOf(comment.begin)).begin;
  return (text.trim().empty() || text.ltrim().starts_with("//")) &&
         llvm::StringRef(file.slice({lineStart, comment.begin})).trim().empty();
}

struct Splitting {
  std::string marker;
  bool readsFile = false;
  bool namesTransform = false;
};

Splitting splittingBy(const ShellPipeline &pipeline) {
  Splitting found;
  for (const ShellCommand &words : pipeline) {
    OptCommand command(words);
    if (command.isFileCheck())
      break;
    found.readsFile |=
        llvm::any_of(command.inputs, [](const ShellWord *input) { return input->text == "%s"; });
    found.namesTransform |= llvm::any_of(words, [](const ShellWord &word) {
      return llvm::StringRef(word.text).contains("transform-");
    });
    if (found.marker.empty())
      found.marker = command.splitMarker();
  }
  return found;
}

/// That of the first pipeline to run a script on the file, else of the first to read it.
std::string splitMarkerOf(const std::vector<ShellPipeline> &pipelines) {
  Splitting best;
  for (const ShellPipeline &pipeline : pipelines)
    if (Splitting found = splittingBy(pipeline);
        found.readsFile && (!best.readsFile || (found.namesTransform && !best.namesTransform)))
      best = std::move(found);
  return best.marker;
}

} // namespace

std::vector<Range> findSplitMarkers(const SourceFile &file, std::string_view marker) {
  std::vector<Range> markers;
  Range rest = marker.empty() ? Range() : file.whole();
  while (std::optional<Offset> begin = file.find(marker, rest)) {
    rest.begin = *begin + static_cast<Offset>(marker.size());
    // Upstream takes these two for near misses.
    if (!rest.empty() && file.text()[rest.begin] != '0')
      markers.push_back({*begin, rest.begin});
  }
  return markers;
}

std::vector<Range> findRulers(Outline &outline) {
  const SourceFile &file = outline.file;
  std::vector<Range> rulers;
  std::vector<ShellPipeline> pipelines = readLitScript(outline);
  if (pipelines.empty())
    llvm::copy_if(outline.comments, std::back_inserter(rulers),
                  [&](Range comment) { return isRuler(file, comment); });
  outline.splitMarkers = findSplitMarkers(file, splitMarkerOf(pipelines));
  for (Range marker : outline.splitMarkers)
    if (rulers.empty() || rulers.back().end <= marker.begin)
      rulers.push_back({marker.begin, file.lineRange(file.lineOf(marker.begin)).end});
  return rulers;
}

std::vector<Section> splitSections(const Outline &outline, std::span<const Range> rulers,
                                   Range part) {
  std::vector<Section> sections{{part, {}}};
  auto ruler = rulers.begin();
  Offset covered = part.begin;
  auto splitBefore = [&](Offset offset) {
    for (; ruler != rulers.end() && ruler->begin < offset; ++ruler) {
      if (ruler->begin < covered)
        continue;
      sections.back().range.end = ruler->begin;
      sections.push_back({{ruler->end, part.end}, {}});
    }
  };
  for (StatementId id = 0; id < outline.statements.size(); ++id) {
    const Statement &statement = outline.statements[id];
    if (statement.parent != kNoId)
      continue;
    splitBefore(statement.range.begin);
    sections.back().statements.push_back(id);
    covered = statement.range.end;
  }
  splitBefore(part.end);
  return sections;
}

} // namespace tlsp

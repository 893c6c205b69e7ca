#include "core/engines/builtin/CheckpointPlace.h"

#include <algorithm>

namespace tlsp {

std::optional<std::vector<TextMove>>
CheckpointPlace::findMoves(const Inputs &before, const Inputs &now, Range sectionNow) const {
  std::vector<TextMove> moves;
  for (FileId id = 0; id < now.files.size(); ++id) {
    const SourceFile &oldFile = before.files[id];
    const SourceFile &newFile = now.files[id];
    if (oldFile.hasSameText(newFile) && (id != kMainFile || section == sectionNow))
      continue;
    // Later sections are nothing to this one.
    std::string_view oldText = oldFile.slice({0, id == kMainFile ? section.end : oldFile.size()});
    std::string_view newText =
        newFile.slice({0, id == kMainFile ? sectionNow.end : newFile.size()});
    Splice least = spliceBetween(oldText, newText);
    if (least.range.empty() && least.length == 0)
      continue;
    auto after =
        std::ranges::upper_bound(unreached, std::pair(id, least.range.begin), {},
                                 [](Span span) { return std::pair(span.file, span.range.begin); });
    if (after == unreached.begin() || std::prev(after)->file != id)
      return std::nullopt;
    Range changed = std::prev(after)->range;
    std::string_view rest = oldText.substr(changed.end);
    if (!newText.substr(changed.begin).ends_with(rest))
      return std::nullopt;
    auto length = static_cast<Offset>(newText.size() - rest.size() - changed.begin);
    moves.push_back(TextMove::of(id, {changed, length}, oldFile, newFile));
  }
  return moves;
}

} // namespace tlsp

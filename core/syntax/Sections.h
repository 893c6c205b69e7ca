#pragma once

#include "core/syntax/Outline.h"

/// Where a file is split. With a RUN line, that is where the line's tool splits it.
namespace tlsp {

/// Each place at which `--split-input-file` cuts the text, wherever on a line that is.
std::vector<Range> findSplitMarkers(const SourceFile &file, std::string_view marker);

/// Fills in `splitMarkers` of an outline that has its comments, and returns the text that lies
/// between sections: from each marker to the end of its line.
std::vector<Range> findRulers(Outline &outline);

/// Needs the statements. A ruler inside one splits nothing.
std::vector<Section> splitSections(const Outline &outline, std::span<const Range> rulers,
                                   Range part);

} // namespace tlsp

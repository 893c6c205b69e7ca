#pragma once

#include "core/ide/navigation/EntryPointNames.h"
#include "core/ide/navigation/Navigation.h"

namespace tlsp {

/// All that has to change together when a name does.
struct References {
  /// File by file and in text order, the file that was asked about first.
  std::vector<Occurrence> occurrences;
  std::vector<EntryPointName> entryPoints = {};
  /// That file, then those with an occurrence, then the others that some script links with these.
  LinkedFiles linked = {};
  /// Why there may be more that no edit can reach, as a sentence; mostly empty.
  std::string gap = {};
};

/// `mention` lies in the project's main file. A named sequence is followed through every script of
/// the scope that links its files: to the sequences that call it from another library, to each
/// script that gives it a body, and to the settings that make it the entry point.
Async<References> findReferences(FileIndex &index, const Project &project, Mention mention,
                                 SearchScope scope, Pace &pace, bool wholeGroup = false);

} // namespace tlsp

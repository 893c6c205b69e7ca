#pragma once

#include "core/project/Project.h"

namespace tlsp {

/// A place at which a setting names the entry point.
struct EntryPointName {
  SourceFile file;
  Range range;
};

/// Where the file's settings comments and RUN lines name this entry point.
std::vector<EntryPointName> findEntryPointInComments(const Outline &outline, std::string_view name);

/// Where the project file names this entry point, if that is how the project gets it.
std::vector<EntryPointName> findEntryPointInProjectFile(const Project &project,
                                                        std::string_view name, const Overlay &read);

} // namespace tlsp

#pragma once

#include "core/ide/LatestAnalysis.h"
#include "core/syntax/Names.h"

namespace tlsp {

/// A file as a question about it sees it. A library or a payload has no run of its own, so its
/// trace may be that of a script which uses it.
struct FileView {
  const Names &names;
  /// The static facts, in which the file is `kMainFile`.
  const LatestAnalysis &own;
  /// The trace, in which the file is `file`.
  const LatestAnalysis &traced;
  FileId file = kMainFile;

  const Outline &outline() const { return names.outline(); }
  const SourceFile &source() const { return outline().file; }
};

} // namespace tlsp

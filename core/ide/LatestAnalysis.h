#pragma once

#include "core/project/Project.h"
#include "core/query/Analysis.h"
#include "core/trace/TextMove.h"

namespace tlsp {

/// The best that is known of a file while it is edited: the latest static facts and the latest
/// useful trace, with their ranges moved to where that text lies now. It holds no findings.
class LatestAnalysis {
public:
  /// `now` is the main file after the splice.
  void edit(Splice splice, SourceFile now);
  /// Something outside the file changed, so all of the trace may be out of date.
  void outdate();
  /// Takes an analysis of the current text. Where it has no steps, because the run is still to
  /// come or an error prevents it, the earlier ones are kept.
  void learn(const Project &project, Analysis fresh, bool isFinal);

  /// Says that no run of the current text is to come, until the next change.
  void settle() { settled = true; }

  const Analysis &analysis() const;
  bool isSettled() const { return settled; }
  /// The file that a span of `analysis()` lies in.
  const SourceFile &file(FileId id) const { return files[id < files.size() ? id : kMainFile]; }
  /// Which of those files has this path and text.
  std::optional<FileId> idOf(const SourceFile &wanted) const;
  bool hasSteps() const;
  /// The hull of the text that changed since the trace was made; absent if it is current.
  const std::optional<Range> &changedSinceTrace() const { return changed; }

private:
  /// Ranges are moved when they are next read, so that a keystroke costs nothing.
  mutable Analysis known;
  mutable std::vector<TextMove> unapplied;
  std::vector<SourceFile> files = {SourceFile()};
  std::optional<Range> changed;
  bool settled = false;
};

} // namespace tlsp

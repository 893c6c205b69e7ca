#pragma once

#include "core/ir/Program.h"

namespace tlsp {

/// A stretch of the scripts that a paused run has made no use of.
struct UnreachedText {
  Span span;
  /// The outermost script ops in it, which follow each other. None for the entry point's tail.
  std::vector<mlir::Operation *> scripts;
};

/// In text order, for a run that has executed the entry point up to `last`, or null for nothing.
std::vector<UnreachedText> findUnreachedText(const Program &program, mlir::Operation *last);

/// The first statement of the entry point that holds this place, or may call a sequence that does.
/// May be null.
mlir::Operation *findFirstToReach(const Program &program, Span place);

/// Whether there is nothing but blanks and comments.
bool isBlank(const SourceIndex &source, Span span);

} // namespace tlsp

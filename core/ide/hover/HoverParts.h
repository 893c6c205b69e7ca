#pragma once

#include "core/ide/FileView.h"
#include "core/ide/Markup.h"

/// What the hovers of handles, ops and values have in common.
namespace tlsp {

/// How many names a list shows.
inline constexpr std::size_t kMaxNames = 8;

/// A link to a span of the view's trace.
void addTraceLink(Markup &out, const FileView &view, Span span);
/// Which execution a step is: "Iteration 2, called from line 12". Returns whether it added any.
bool addExecution(Markup &out, const FileView &view, const Step &step);
/// Shape, element type, layout and memory space, on a new line.
void addShape(Markup &out, const Shape &shape);
/// A paragraph on why the run has nothing to say of the statement at `offset`.
void addWhyNotRun(Markup &out, const FileView &view, Offset offset);
/// A paragraph if the text that led to `offset` has changed since the trace was made.
void addStaleNote(Markup &out, const FileView &view, Offset offset);

/// Whether the trace still holds at `offset`: nothing has changed since, but for text below that
/// place in its own sequence.
bool traceHoldsAt(const FileView &view, Offset offset);

} // namespace tlsp

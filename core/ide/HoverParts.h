#pragma once

#include "core/ide/Markup.h"
#include "core/ide/Viewpoint.h"

/// What the hovers of handles, ops and values have in common.
namespace tlsp {

/// A link to a span of the viewpoint's trace.
void addTraceLink(Markup &out, const Viewpoint &view, Span span);
/// Which execution a step is: "Iteration 2, called from line 12". Returns whether it added any.
bool addExecution(Markup &out, const Viewpoint &view, const Step &step);
/// Shape, element type, layout and memory space, on a new line; nothing for other types.
void addShape(Markup &out, std::string_view type);
/// A paragraph on why the run has nothing to say of the statement at `offset`.
void addWhyNotRun(Markup &out, const Viewpoint &view, Offset offset);
/// A paragraph if the text that led to `offset` has changed since the trace was made.
void addStaleNote(Markup &out, const Viewpoint &view, Offset offset);

/// Whether the trace still holds at `offset`: nothing has changed since, but for text below that
/// place in its own sequence.
bool traceHoldsAt(const Viewpoint &view, Offset offset);

} // namespace tlsp

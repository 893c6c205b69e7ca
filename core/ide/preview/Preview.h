#pragma once

#include "core/query/Analysis.h"
#include "core/syntax/Outline.h"

namespace tlsp {

/// What a place in the main file asks to see.
struct PreviewTarget {
  std::uint32_t section = 0;
  /// kNoStep for the whole script.
  StepId step = kNoStep;
  /// False for a statement of the script that the run never executed; `step` is then kNoStep.
  bool reached = true;
};

/// The first execution of the statement at `offset`. A blank line, a comment or a terminator means
/// the statement above it, and a place outside every sequence the whole script of its section.
/// `analysis` needs its trace.
PreviewTarget previewTargetAt(const Outline &outline, const Analysis &analysis, Offset offset);
/// The same for a line, counted from 0.
PreviewTarget previewTargetOnLine(const Outline &outline, const Analysis &analysis,
                                  std::uint32_t line);
/// The first section that ran, else the first that holds a script.
PreviewTarget wholeScriptTarget(const Analysis &analysis);

/// Null if no section has that step.
const Step *findStep(const Analysis &analysis, StepId id);
/// See `RenderRequest::stepName`.
inline std::optional<Span> stepNameOf(const Analysis &analysis, StepId id) {
  const Step *step = findStep(analysis, id);
  return step ? std::optional(step->nameSpan) : std::nullopt;
}
/// The innermost step in which the run was aborted; null if it was not.
const Step *abortedStep(const SectionAnalysis &section);
/// Whether this is a transform op or lies inside one.
bool isInScript(const Outline &outline, const Statement &statement);

} // namespace tlsp

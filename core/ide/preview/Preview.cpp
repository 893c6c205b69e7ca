#include "core/ide/preview/Preview.h"

#include <algorithm>

namespace tlsp {
namespace {

/// Moves an offset in the blanks or the comment around a line's code onto that code.
Offset snapToCode(const Outline &outline, Offset offset) {
  Range line = outline.file.lineRange(outline.file.lineOf(offset));
  auto begin = [](const Token &token) { return token.range.begin; };
  auto first = std::ranges::lower_bound(outline.tokens, line.begin, {}, begin);
  auto end = std::ranges::lower_bound(outline.tokens, line.end, {}, begin);
  if (first == end)
    return offset;
  return std::clamp(offset, first->range.begin, std::prev(end)->range.begin);
}

bool isStepLike(const Outline &outline, const Statement &statement) {
  return statement.kind == Statement::Kind::Op && !outline.name(statement).ends_with("yield");
}

/// The last statement of the region that starts before `offset`, or else the region's owner.
const Statement &statementAbove(const Outline &outline, const Region &region, Offset offset) {
  const Statement *above = &outline.statements[region.owner];
  for (StatementId id : region.statements) {
    const Statement &statement = outline.statements[id];
    if (statement.range.begin < offset && isStepLike(outline, statement))
      above = &statement;
  }
  return *above;
}

const Statement *statementMeant(const Outline &outline, Offset offset) {
  const Statement *statement = outline.statementAt(offset);
  if (!statement || !isInScript(outline, *statement))
    return nullptr;
  for (RegionId id : statement->regions) {
    const Region &region = outline.regions[id];
    if (region.range.begin < offset && offset + 1 < region.range.end)
      return &statementAbove(outline, region, offset);
  }
  if (!isStepLike(outline, *statement) && statement->parent != kNoId)
    return &statementAbove(outline, outline.regions[statement->parent], offset);
  return statement;
}

const Step *firstStepIn(const std::vector<Step> &steps, Range range) {
  auto found = std::ranges::find_if(steps, [&](const Step &step) {
    return step.nameSpan.file == kMainFile && range.contains(step.nameSpan.range.begin);
  });
  return found == steps.end() ? nullptr : &*found;
}

StepId stepOf(const Outline &outline, const std::vector<Step> &steps, const Statement &statement) {
  if (const Step *step = firstStepIn(steps, outline.nameRange(statement)))
    return step->id;
  // An included sequence is no step itself: its caller stands for it.
  if (const Step *inner = firstStepIn(steps, statement.range))
    return inner->parent;
  // Patterns are not executed one by one: the op that applies them stands for them.
  for (const Statement *outer = outline.parentOf(statement); outer;
       outer = outline.parentOf(*outer)) {
    if (const Step *step = firstStepIn(steps, outline.nameRange(*outer))) {
      bool hasChildren = std::ranges::find(steps, step->id, &Step::parent) != steps.end();
      return hasChildren ? kNoStep : step->id;
    }
  }
  return kNoStep;
}

} // namespace

bool isInScript(const Outline &outline, const Statement &statement) {
  for (const Statement *at = &statement; at; at = outline.parentOf(*at))
    if (outline.name(*at).starts_with("transform."))
      return true;
  return false;
}

PreviewTarget previewTargetAt(const Outline &outline, const Analysis &analysis, Offset offset) {
  offset = snapToCode(outline, offset);
  auto section = static_cast<std::uint32_t>(outline.sectionAt(offset));
  const Statement *statement = statementMeant(outline, offset);
  if (!statement || section >= analysis.sections.size())
    return {section};
  StepId step = stepOf(outline, analysis.sections[section].steps, *statement);
  return {section, step, step != kNoStep};
}

PreviewTarget previewTargetOnLine(const Outline &outline, const Analysis &analysis,
                                  std::uint32_t line) {
  return previewTargetAt(outline, analysis, outline.file.lineRange(line).begin);
}

PreviewTarget wholeScriptTarget(const Analysis &analysis) {
  const std::vector<SectionAnalysis> &sections = analysis.sections;
  auto found = std::ranges::find_if(sections, &SectionAnalysis::runnable);
  if (found == sections.end())
    found = std::ranges::find_if(sections, &SectionAnalysis::hasScript);
  return {found == sections.end() ? 0 : static_cast<std::uint32_t>(found - sections.begin())};
}

const Step *abortedStep(const SectionAnalysis &section) {
  auto found = std::ranges::find(section.steps.rbegin(), section.steps.rend(), StepOutcome::Aborted,
                                 &Step::outcome);
  return found == section.steps.rend() ? nullptr : &*found;
}

const Step *findStep(const Analysis &analysis, StepId id) {
  if (sectionOfStep(id) >= analysis.sections.size())
    return nullptr;
  const std::vector<Step> &steps = analysis.sections[sectionOfStep(id)].steps;
  auto found = std::ranges::lower_bound(steps, id, {}, &Step::id);
  return found != steps.end() && found->id == id ? &*found : nullptr;
}

} // namespace tlsp

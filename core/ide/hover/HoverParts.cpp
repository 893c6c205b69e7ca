#include "core/ide/hover/HoverParts.h"

#include "core/ide/preview/Preview.h"

#include "llvm/ADT/StringExtras.h"

namespace tlsp {

void addTraceLink(Markup &out, const FileView &view, Span span) {
  out.lineLink(view.traced.file(span.file), span.range.begin, view.source());
}

bool addExecution(Markup &out, const FileView &view, const Step &step) {
  bool added = false;
  const Step *inner = &step;
  while (const Step *outer = findStep(view.traced.analysis(), inner->parent)) {
    if (outer->opName == "transform.foreach") {
      out.text((added ? ", iteration " : "Iteration ") + std::to_string(inner->iteration + 1));
      added = true;
    } else if (outer->parent != kNoStep && !outer->span.contains(inner->span)) {
      out.text(added ? ", called from " : "Called from ");
      addTraceLink(out, view, outer->nameSpan);
      added = true;
    }
    inner = outer;
  }
  return added;
}

void addShape(Markup &out, const Shape &shape) {
  std::string sizes = shape.sizes ? llvm::join(*shape.sizes, " × ") : "unranked";
  out.newLine().text("shape " + (sizes.empty() ? "scalar" : sizes) + ", element type ");
  out.code(shape.element);
  auto addPart = [&](const std::string &label, const std::string &value, const char *inMemRef) {
    if (!value.empty())
      out.text(", " + label + " ").code(value);
    else if (shape.isMemRef && inMemRef)
      out.text(inMemRef + label);
  };
  addPart("layout", shape.layout, ", identity ");
  addPart("memory space", shape.memorySpace, ", default ");
  addPart("encoding", shape.encoding, nullptr);
}

void addWhyNotRun(Markup &out, const FileView &view, Offset offset) {
  const std::vector<SectionAnalysis> &sections = view.traced.analysis().sections;
  std::size_t index = view.file == kMainFile ? view.outline().sectionAt(offset)
                                             : wholeScriptTarget(view.traced.analysis()).section;
  out.paragraph();
  if (index >= sections.size()) {
    out.text("Not run yet.");
    return;
  }
  const RunSummary &run = sections[index].run;
  if (run.status == RunStatus::Applied) {
    out.text(view.traced.changedSinceTrace() ? "Not run yet." : "The run did not execute this.");
  } else if (run.stoppedAt) {
    out.text(run.status == RunStatus::Failed ? "The run failed at " : "The run stopped at ");
    addTraceLink(out, view, *run.stoppedAt);
    out.text(": " + run.reason);
  } else {
    out.text("Not run: " + run.reason);
  }
}

bool traceHoldsAt(const FileView &view, Offset offset) {
  const std::optional<Range> &changed = view.traced.changedSinceTrace();
  if (!changed)
    return true;
  const Outline &outline = view.outline();
  const Statement *statement = outline.statementAt(offset);
  if (view.file != kMainFile || !statement)
    return false;
  Offset end = statement->regions.empty() ? statement->range.end
                                          : outline.regions[statement->regions.front()].range.begin;
  if (changed->begin < end)
    return false;
  for (; statement; statement = outline.parentOf(*statement))
    if (outline.name(*statement).starts_with("transform.") && statement->range.contains(*changed))
      return true;
  return false;
}

void addStaleNote(Markup &out, const FileView &view, Offset offset) {
  if (!traceHoldsAt(view, offset))
    out.paragraph().text("This is from the run of an earlier version.");
}

} // namespace tlsp

#include "core/ide/hover/OpHover.h"

#include "core/catalog/Syntax.h"
#include "core/ide/HandlesInScope.h"
#include "core/ide/Wording.h"
#include "core/ide/hover/HoverParts.h"
#include "core/source/Spelling.h"
#include "core/trace/OpCounts.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <set>

namespace tlsp {
namespace {

constexpr std::size_t kMaxHandles = 12;
constexpr std::size_t kMaxQuotedBytes = 2000;

std::string cutShort(std::string_view text) {
  return std::string(text.substr(0, kMaxQuotedBytes)) + (text.size() > kMaxQuotedBytes ? "…" : "");
}

void addTitle(Markup &out, std::string_view name, const OpInfo *op) {
  out.paragraph().strong(op ? op->name : name);
  if (op && !op->summary.empty())
    out.text(": " + op->summary);
}

void addDocumentation(Markup &out, const OpInfo &op) {
  std::string syntax = syntaxOf(op).text;
  if (!syntax.empty() || !op.description.empty())
    out.rule();
  if (!syntax.empty())
    out.codeBlock(syntax);
  if (!op.description.empty())
    out.markdown(op.description);
}

void addGenericForm(Markup &out, std::string_view form) {
  if (!form.empty())
    out.paragraph().text("Generic form:").codeBlock(cutShort(form));
}

void addEffect(Markup &out, const std::string &verb, const std::vector<std::string> &operands) {
  if (!operands.empty())
    out.text(verb + " ").code(listNames(operands, kMaxNames)).text(". ");
}

/// By the author's names where the statement was analysed, else by those of the op's definition.
void addEffects(Markup &out, const FileView &view, const Statement &statement, const OpInfo *op) {
  std::map<Offset, std::pair<std::string, bool>> operands;
  for (const SectionAnalysis &section : view.own.analysis().sections)
    for (const HandleFacts &handle : section.handles)
      for (const HandleUse &use : handle.uses)
        if (Span{kMainFile, statement.range}.contains(use.span) &&
            view.outline().statementAt(use.span.range.begin) == &statement)
          operands[use.span.range.begin] = {handle.name, use.consumes};

  std::vector<std::string> consumed;
  std::vector<std::string> read;
  for (const auto &[offset, operand] : operands)
    (operand.second ? consumed : read).push_back(operand.first);
  if (op && operands.empty()) {
    for (const ValueInfo &operand : op->operands)
      if (operand.effect != OperandEffect::Unknown)
        (operand.effect == OperandEffect::Consumes ? consumed : read).push_back(operand.name);
  }
  if (consumed.empty() && read.empty() && !(op && op->appliesToEach))
    return;
  out.paragraph();
  addEffect(out, "Consumes", consumed);
  addEffect(out, op ? "Reads" : "Is assumed to only read", read);
  if (op && op->appliesToEach)
    out.text("Applies to each payload op in turn.");
}

std::vector<NameCount> total(const std::vector<const Step *> &steps,
                             std::vector<NameCount> Step::*member) {
  OpCounts counts;
  for (const Step *step : steps)
    counts.add(step->*member);
  return counts.sorted();
}

void addChanges(Markup &out, const std::vector<const Step *> &steps) {
  std::vector<NameCount> added = total(steps, &Step::added);
  std::vector<NameCount> removed = total(steps, &Step::removed);
  if (!added.empty())
    out.bullet().text("added " + listCounts(added, kMaxNames));
  if (!removed.empty())
    out.bullet().text("removed " + listCounts(removed, kMaxNames));
  if (added.empty() && removed.empty())
    out.bullet().text(std::ranges::any_of(steps, &Step::changedPayload)
                          ? "added and removed no op"
                          : "left the payload as it was");
}

void addFailures(Markup &out, const FileView &view, const std::vector<const Step *> &steps) {
  auto failed = [](const Step *step) { return step->outcome != StepOutcome::Success; };
  auto first = std::ranges::find_if(steps, failed);
  if (first == steps.end())
    return;
  const Step &step = **first;
  out.bullet().strong(step.outcome == StepOutcome::SilenceableFailure ? "failed silenceably"
                      : step.outcome == StepOutcome::Stopped          ? "stopped"
                                                                      : "failed");
  if (steps.size() > 1) {
    out.text(" " + countOf(std::ranges::count_if(steps, failed), "time") + ". ");
    if (addExecution(out, view, step))
      out.text(": ");
  } else if (!step.message.empty()) {
    out.text(": ");
  }
  out.text(step.message);
}

void addRun(Markup &out, const FileView &view, const Statement &statement, const OpInfo *op) {
  Range name = view.outline().nameRange(statement);
  std::vector<const Step *> steps;
  std::uint64_t microseconds = 0;
  std::uint32_t rejections = 0;
  for (const SectionAnalysis &section : view.traced.analysis().sections) {
    for (const Step &step : section.steps) {
      if (step.nameSpan.file == view.file && name.contains(step.nameSpan.range.begin)) {
        steps.push_back(&step);
        microseconds += step.microseconds;
        rejections += step.rejections;
      }
    }
  }
  if (steps.empty()) {
    std::string_view written = view.outline().name(statement);
    bool isStep = (!op || op->role == OpRole::Transform) && !written.ends_with("yield") &&
                  written != "transform.named_sequence";
    if (isStep)
      addWhyNotRun(out, view, name.begin);
    return;
  }
  out.paragraph().text("Ran " + (steps.size() > 1 ? countOf(steps.size(), "time") + " " : "") +
                       "in " + formatDuration(microseconds) + ":");
  addFailures(out, view, steps);
  if (rejections > 0)
    out.bullet().text("its matchers rejected " + countOf(rejections, "candidate"));
  addChanges(out, steps);
  if (const std::string &output = steps.front()->output; !output.empty())
    out.codeBlock(cutShort(output));
  addStaleNote(out, view, name.begin);
}

/// The id of the source op whose name lies at `name`; 0 if no handle listed it.
PayloadId idOfSourceOp(const SectionAnalysis &section, Span name) {
  for (const Step &step : section.steps)
    for (const Association &association : step.associations)
      for (const PayloadOrigin &origin : originsOf(association))
        if (!origin.madeByStep && origin.source.file == name.file &&
            name.range.contains(origin.source.range.begin))
          return origin.id;
  return 0;
}

void addPointers(Markup &out, const FileView &view, const Statement &statement) {
  std::map<std::pair<Span, std::string>, HandleKind> handles;
  for (const SectionAnalysis &section : view.traced.analysis().sections)
    if (PayloadId id = idOfSourceOp(section, {view.file, view.outline().nameRange(statement)}))
      for (const Step &step : section.steps)
        for (const Association &association : step.associations)
          if (llvm::is_contained(association.ids, id))
            handles[{association.definition, association.name}] = association.kind;
  if (handles.empty())
    return;
  out.paragraph().text("Held by " + countOf(handles.size(), "handle") + ":");
  std::size_t shown = 0;
  for (const auto &[handle, kind] : handles) {
    if (shown++ == kMaxHandles) {
      out.bullet().text("and " + std::to_string(handles.size() - kMaxHandles) + " more");
      break;
    }
    out.bullet().code(handle.second).text(kind == HandleKind::Value ? " (its value), " : ", ");
    addTraceLink(out, view, handle.first);
  }
}

} // namespace

Markup describeTransformOp(const FileView &view, const Statement &statement, const OpInfo *op,
                           std::string_view genericForm) {
  Markup out;
  addTitle(out, view.outline().name(statement), op);
  if (!op)
    out.text(": an op that this build does not know");
  addEffects(out, view, statement, op);
  addRun(out, view, statement, op);
  if (op)
    addDocumentation(out, *op);
  addGenericForm(out, genericForm);
  return out;
}

Markup describePayloadOp(const FileView &view, const Statement &statement, const OpInfo *op,
                         std::string_view genericForm) {
  Markup out;
  addTitle(out, view.outline().name(statement), op);
  addPointers(out, view, statement);
  addGenericForm(out, genericForm);
  if (op)
    addDocumentation(out, *op);
  return out;
}

Markup describeOpName(const OpInfo &op) {
  Markup out;
  addTitle(out, op.name, &op);
  addDocumentation(out, op);
  return out;
}

} // namespace tlsp

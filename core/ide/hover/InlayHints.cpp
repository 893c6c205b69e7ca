#include "core/ide/hover/InlayHints.h"

#include "core/ide/HandleIndex.h"
#include "core/ide/Wording.h"
#include "core/ide/hover/HoverParts.h"
#include "core/syntax/TokenReader.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace tlsp {
namespace {

constexpr std::size_t kMaxVariants = 2;
constexpr std::size_t kMaxMembersHinted = 4;
constexpr std::size_t kMaxInvalidated = 4;
constexpr std::size_t kMaxReasons = 12;

/// The end of `%name`, or of `%name:2`.
Offset endOfDefinition(const Outline &outline, const HandleRecord &record) {
  TokenId token = outline.tokenAt(record.definition.begin).value_or(0);
  return outline.tokens[TokenReader(outline).afterGroup(token) - 1].range.end;
}

/// What the handle held each time it was defined; empty if it never was.
std::string whatItHeld(const HandleIndex &index, const HandleRecord &record) {
  std::vector<std::string> variants;
  for (AssociationAtStep seen : index.associationsAt(record, record.definition.begin)) {
    std::string summary = summarise(*seen.association);
    if (llvm::is_contained(variants, summary))
      continue;
    if (variants.size() == kMaxVariants) {
      variants.emplace_back("…");
      break;
    }
    variants.push_back(std::move(summary));
  }
  return llvm::join(variants, " | ");
}

std::string whatGroupHeld(const HandleIndex &index, const std::vector<HandleRecord> &group) {
  std::vector<std::string> members;
  for (const HandleRecord &record : group)
    if (std::string held = whatItHeld(index, record); !held.empty())
      members.push_back(std::move(held));
  if (members.size() > 1 && llvm::all_equal(members))
    return members.front() + " each";
  return listNames(members, kMaxMembersHinted);
}

struct Invalidated {
  std::vector<std::string> names;
  std::vector<std::string> reasons;
};

/// Marks the statements that changed nothing in any of their executions.
void addUnchanged(std::vector<InlayHint> &hints, const FileView &view, Range range) {
  std::map<Offset, bool> idleByEnd;
  for (const SectionAnalysis &section : view.traced.analysis().sections)
    for (const Step &step : section.steps)
      if (step.parent != kNoStep && step.span.file == view.file &&
          range.touches(step.span.range.end))
        idleByEnd.try_emplace(step.span.range.end, true).first->second &= step.changedNothing;
  for (auto [end, isIdle] : idleByEnd)
    if (isIdle)
      hints.push_back({InlayHint::Kind::Unchanged, end, "no change",
                       "The payload is the same after this step"});
}

std::vector<InlayHint> allHints(const FileView &view, Range range) {
  const Outline &outline = view.outline();
  HandleIndex index(view);
  std::vector<InlayHint> hints;
  std::map<Offset, Invalidated> byStatement;
  for (const auto &[definition, group] : index.byDefinition()) {
    if (Offset end = endOfDefinition(outline, group.front()); range.touches(end))
      if (std::string held = whatGroupHeld(index, group); !held.empty())
        hints.push_back({InlayHint::Kind::Holds, end, std::move(held)});

    for (const HandleRecord &record : group) {
      if (record.facts)
        for (const HandleUse &use : record.facts->uses)
          if (use.consumes && use.span.file == kMainFile && range.touches(use.span.range.end))
            hints.push_back({InlayHint::Kind::Consumed, use.span.range.end, "consumed",
                             record.name + " cannot be used after this op"});
      // A handle dies once.
      if (record.invalidations.empty() || record.invalidations.front()->isConsumed())
        continue;
      const InvalidatedHandle &invalidation = *record.invalidations.front();
      const Statement *consumer = outline.statementAt(invalidation.place().range.begin);
      if (!consumer || !range.touches(consumer->range.end))
        continue;
      Invalidated &invalidated = byStatement[consumer->range.end];
      invalidated.names.push_back(record.name + (invalidation.certain ? "" : "?"));
      if (invalidated.reasons.size() < kMaxReasons)
        invalidated.reasons.push_back(record.name + ": " + invalidation.reason());
    }
  }
  for (const auto &[offset, invalidated] : byStatement)
    hints.push_back({InlayHint::Kind::Invalidates, offset,
                     "invalidates " + listNames(invalidated.names, kMaxInvalidated),
                     llvm::join(invalidated.reasons, "\n")});
  addUnchanged(hints, view, range);
  return hints;
}

} // namespace

std::vector<InlayHint> inlayHints(const FileView &view, Range range) {
  std::vector<InlayHint> hints = allHints(view, range);
  if (view.traced.isSettled() && view.traced.changedSinceTrace()) {
    // A hint lies at the end of what it is about.
    auto isTraced = [&](const InlayHint &hint) { return traceHoldsAt(view, hint.offset - 1); };
    std::erase_if(hints, std::not_fn(isTraced));
    LatestAnalysis nothing;
    std::ranges::remove_copy_if(allHints({view.names, view.own, nothing}, range),
                                std::back_inserter(hints), isTraced);
  }
  std::ranges::stable_sort(hints, {}, &InlayHint::offset);
  return hints;
}

} // namespace tlsp

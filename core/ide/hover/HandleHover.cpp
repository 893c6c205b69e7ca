#include "core/ide/hover/HandleHover.h"

#include "core/ide/HandlesInScope.h"
#include "core/ide/Wording.h"
#include "core/ide/hover/HoverParts.h"
#include "core/ide/preview/Preview.h"
#include "core/source/Spelling.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace tlsp {
namespace {

constexpr std::size_t kMaxItems = 8;
constexpr std::size_t kMaxExecutions = 6;
constexpr std::size_t kMaxItemsOfExecution = 2;

constexpr std::size_t kMaxGroupMembers = 8;

void addItem(Markup &out, const FileView &view, const PayloadItem &item, HandleKind kind) {
  out.bullet();
  if (kind == HandleKind::Param) {
    out.code(item.text);
    return;
  }
  std::string types = llvm::join(item.types, ", ");
  if (kind == HandleKind::Op)
    out.strong(item.opName).text(types.empty() ? "" : " : ");
  if (!types.empty())
    out.code(types);
  const Step *maker = findStep(view.traced.analysis(), item.madeBy);
  if (maker) {
    out.text(", made by " + shortOpName(maker->opName) + " on ");
    addTraceLink(out, view, maker->nameSpan);
  }
  if (item.source) {
    out.text(maker ? " from " : ", ");
    addTraceLink(out, view, *item.source);
  }
  out.newLine().code(item.text);
  if (item.shape)
    addShape(out, *item.shape);
  if (!item.effects.empty())
    out.newLine().text("memory: " + llvm::join(item.effects, ", "));
}

/// Goes on with the paragraph that is open.
void addAssociation(Markup &out, const FileView &view, const Association &association,
                    std::size_t limit) {
  out.strong(countOfKind(association.count, association.kind));
  std::size_t shown = std::min(limit, association.items.size());
  if (association.count == 0)
    out.text(": it is empty");
  else if (association.kind == HandleKind::Op && association.count > 1 &&
           !association.byName.empty())
    out.text(": " + listCounts(association.byName, kMaxNames));
  for (std::size_t index = 0; index < shown; ++index)
    addItem(out, view, association.items[index], association.kind);
  if (shown < association.count)
    out.bullet().text("and " + std::to_string(association.count - shown) + " more");
}

void addExecutions(Markup &out, const FileView &view,
                   const std::vector<AssociationAtStep> &associations) {
  bool several = associations.size() > 1;
  if (several)
    out.paragraph().text("Reached " + countOf(associations.size(), "time") + ".");
  for (std::size_t index = 0; index < std::min(associations.size(), kMaxExecutions); ++index) {
    out.paragraph();
    out.text(addExecution(out, view, *associations[index].step) ? ": holds " : "Holds ");
    addAssociation(out, view, *associations[index].association,
                   several ? kMaxItemsOfExecution : kMaxItems);
  }
  if (associations.size() > kMaxExecutions)
    out.paragraph().text("and " + countOf(associations.size() - kMaxExecutions, "more time"));
}

void addPayload(Markup &out, const FileView &view, const HandleIndex &index,
                const HandleRecord &record, Offset offset, bool dead) {
  std::vector<AssociationAtStep> associations = index.associationsAt(record, offset);
  // The payload behind a dead handle cannot be read, so it shows as empty there.
  if (dead)
    std::erase_if(associations,
                  [](AssociationAtStep seen) { return seen.association->items.empty(); });
  std::optional<AssociationAtStep> last = lastAssociationAbove(record, offset);
  if (!associations.empty()) {
    addExecutions(out, view, associations);
  } else if (last) {
    out.paragraph().text("On ");
    addTraceLink(out, view, last->association->at);
    out.text(" it held ");
    addAssociation(out, view, *last->association, kMaxItems);
  } else {
    if (record.facts && !record.facts->opNames.empty())
      out.paragraph().text("Can hold ").code(listNames(record.facts->opNames, kMaxNames));
    addWhyNotRun(out, view, offset);
    return;
  }
  addStaleNote(out, view, offset);
}

void addInvalidation(Markup &out, const FileView &view, const InvalidatedHandle &invalidation) {
  Range place = invalidation.place().range;
  out.text(" on ").lineLink(view.source(), place.begin, view.source());
  if (invalidation.isConsumed())
    out.text(" by " + shortOpName(view.source().slice(place)) + ".");
  else
    out.text(": " + invalidation.reason(/*withLine=*/false) + ".");
}

void addState(Markup &out, const FileView &view, const HandleRecord &record,
              const InvalidatedHandle *invalidation, Offset offset) {
  out.paragraph();
  if (invalidation) {
    out.strong(invalidation->certain ? "Dead" : "Likely dead")
        .text(invalidation->isConsumed() ? ": consumed" : ": invalidated");
    addInvalidation(out, view, *invalidation);
    return;
  }
  if (record.failedDefinition && std::ranges::none_of(record.associations, [](auto seen) {
        return seen.step->outcome == StepOutcome::Success;
      })) {
    out.strong("Not defined").text(": its step failed.");
    return;
  }
  out.strong("Live");
  const Statement *statement = view.outline().statementAt(offset);
  auto found = std::ranges::find_if(record.invalidations, [&](const InvalidatedHandle *candidate) {
    return statement && candidate->place().range.begin >= statement->range.begin;
  });
  const InvalidatedHandle *next = found == record.invalidations.end() ? nullptr : *found;
  if (!next) {
    out.text(record.kind == HandleKind::Param ? "." : "; nothing consumes it.");
  } else if (next->isConsumed() &&
             view.outline().statementAt(next->place().range.begin) == statement) {
    out.text(" until this op consumes it.");
  } else {
    out.text(next->isConsumed() ? "; consumed"
             : next->certain    ? "; invalidated"
                                : "; likely invalidated");
    addInvalidation(out, view, *next);
  }
}

} // namespace

Markup describeHandle(const FileView &view, const Mention &mention) {
  Offset offset = view.outline().tokens[mention.token].range.begin;
  HandleIndex index(view);
  std::vector<const HandleRecord *> records = index.recordsOf(mention);
  Markup out;
  for (std::size_t member = 0; member < std::min(records.size(), kMaxGroupMembers); ++member) {
    const HandleRecord &record = *records[member];
    if (member > 0)
      out.rule();
    out.codeBlock(record.facts ? record.name + " : " + record.facts->type : record.name);
    const InvalidatedHandle *invalidation =
        mention.isDefinition() ? nullptr : index.invalidationAt(record, offset);
    addState(out, view, record, invalidation, offset);
    if (record.facts && !record.facts->aliases.empty())
      out.newLine().text("Shares payload with ").code(listNames(record.facts->aliases, kMaxNames));
    addPayload(out, view, index, record, offset, invalidation != nullptr);
  }
  if (records.size() > kMaxGroupMembers)
    out.rule().paragraph().text("and " + countOf(records.size() - kMaxGroupMembers, "more result"));
  return out;
}

} // namespace tlsp

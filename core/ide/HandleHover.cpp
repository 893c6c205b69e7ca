#include "core/ide/HandleHover.h"

#include "core/ide/HandlesInScope.h"
#include "core/ide/HoverParts.h"
#include "core/ide/Preview.h"
#include "core/ide/Wording.h"
#include "core/source/Spelling.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace tlsp {
namespace {

constexpr std::size_t kMaxItems = 8;
constexpr std::size_t kMaxExecutions = 6;
constexpr std::size_t kMaxItemsOfExecution = 2;
constexpr std::size_t kMaxNames = 8;
constexpr std::size_t kMaxGroupMembers = 8;

void addItem(Markup &out, const Viewpoint &view, const PayloadItem &item, HandleKind kind) {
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
  if (kind == HandleKind::Value && !item.types.empty())
    addShape(out, item.types.front());
  if (!item.effects.empty())
    out.newLine().text("memory: " + llvm::join(item.effects, ", "));
}

/// Goes on with the paragraph that is open.
void addHolding(Markup &out, const Viewpoint &view, const Holding &holding, std::size_t limit) {
  out.strong(countOfKind(holding.count, holding.kind));
  std::size_t shown = std::min(limit, holding.items.size());
  if (holding.count == 0)
    out.text(": it is empty");
  else if (holding.kind == HandleKind::Op && holding.count > 1)
    out.text(": " + listCounts(holding.byName, kMaxNames));
  for (std::size_t index = 0; index < shown; ++index)
    addItem(out, view, holding.items[index], holding.kind);
  if (shown < holding.count)
    out.bullet().text("and " + std::to_string(holding.count - shown) + " more");
}

void addExecutions(Markup &out, const Viewpoint &view, const std::vector<Sighting> &sightings) {
  bool several = sightings.size() > 1;
  if (several)
    out.paragraph().text("Reached " + countOf(sightings.size(), "time") + ".");
  for (std::size_t index = 0; index < std::min(sightings.size(), kMaxExecutions); ++index) {
    out.paragraph();
    out.text(addExecution(out, view, *sightings[index].step) ? ": holds " : "Holds ");
    addHolding(out, view, *sightings[index].holding, several ? kMaxItemsOfExecution : kMaxItems);
  }
  if (sightings.size() > kMaxExecutions)
    out.paragraph().text("and " + countOf(sightings.size() - kMaxExecutions, "more time"));
}

void addPayload(Markup &out, const Viewpoint &view, const HandleIndex &index,
                const HandleRecord &record, Offset offset, bool dead) {
  std::vector<Sighting> sightings = index.sightingsAt(record, offset);
  // The payload behind a dead handle cannot be read, so it shows as empty there.
  if (dead)
    std::erase_if(sightings, [](Sighting sighting) { return sighting.holding->items.empty(); });
  std::optional<Sighting> last = lastSightingAbove(record, offset);
  if (!sightings.empty()) {
    addExecutions(out, view, sightings);
  } else if (last) {
    out.paragraph().text("On ");
    addTraceLink(out, view, last->holding->at);
    out.text(" it held ");
    addHolding(out, view, *last->holding, kMaxItems);
  } else {
    if (record.facts && !record.facts->opNames.empty())
      out.paragraph().text("Can hold ").code(listNames(record.facts->opNames, kMaxNames));
    addWhyNotRun(out, view, offset);
    return;
  }
  addStaleNote(out, view, offset);
}

void addDeath(Markup &out, const Viewpoint &view, const Demise &death) {
  out.text(" on ").lineLink(view.source(), death.consumer.begin, view.source());
  // The link has named the line already.
  llvm::StringRef reason = death.reason;
  reason.consume_back(" on line " + std::to_string(view.source().lineOf(death.consumer.begin) + 1));
  if (death.direct)
    out.text(" by " + shortOpName(view.source().slice(death.consumer)) + ".");
  else
    out.text(": " + reason.str() + ".");
}

void addState(Markup &out, const Viewpoint &view, const HandleRecord &record, const Demise *death,
              Offset offset) {
  out.paragraph();
  if (death) {
    out.strong(death->certain ? "Dead" : "Likely dead")
        .text(death->direct ? ": consumed" : ": invalidated");
    addDeath(out, view, *death);
    return;
  }
  out.strong("Live");
  const Statement *statement = view.outline().statementAt(offset);
  auto next = std::ranges::find_if(record.deaths, [&](const Demise &candidate) {
    return statement && candidate.consumer.begin >= statement->range.begin;
  });
  if (next == record.deaths.end()) {
    out.text(record.kind == HandleKind::Param ? "." : "; nothing consumes it.");
  } else if (next->direct && view.outline().statementAt(next->consumer.begin) == statement) {
    out.text(" until this op consumes it.");
  } else {
    out.text(next->direct    ? "; consumed"
             : next->certain ? "; invalidated"
                             : "; likely invalidated");
    addDeath(out, view, *next);
  }
}

} // namespace

Markup describeHandle(const Viewpoint &view, const Mention &mention) {
  Offset offset = view.outline().tokens[mention.token].range.begin;
  HandleIndex index(view);
  std::vector<const HandleRecord *> records = index.recordsOf(mention);
  Markup out;
  for (std::size_t member = 0; member < std::min(records.size(), kMaxGroupMembers); ++member) {
    const HandleRecord &record = *records[member];
    if (member > 0)
      out.rule();
    out.codeBlock(record.facts ? record.name + " : " + record.facts->type : record.name);
    const Demise *death = mention.isDefinition() ? nullptr : index.deathAtUse(record, offset);
    addState(out, view, record, death, offset);
    if (record.facts && !record.facts->aliases.empty())
      out.newLine().text("Shares payload with ").code(listNames(record.facts->aliases, kMaxNames));
    addPayload(out, view, index, record, offset, death != nullptr);
  }
  if (records.size() > kMaxGroupMembers)
    out.rule().paragraph().text("and " + countOf(records.size() - kMaxGroupMembers, "more result"));
  return out;
}

} // namespace tlsp

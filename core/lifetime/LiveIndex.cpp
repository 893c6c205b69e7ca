#include "core/lifetime/LiveIndex.h"

#include "core/lifetime/Overlap.h"

#include <algorithm>

namespace tlsp::lifetime {
namespace {

using Origin = AbstractOp::Origin;

/// Comparisons that reach nothing are the one cost that can grow as the square of a script. After
/// this many, handles that were found independently are compared only with the most recent ones.
constexpr std::size_t kMaxMisses = 200'000;
constexpr std::size_t kRecent = 32;
/// With more filters than this on one op name, only equal filters are taken to overlap.
constexpr std::size_t kMaxFilters = 64;

/// Where among the parts of this split `op` lies, if it does.
std::optional<unsigned> positionIn(const AbstractOp *op, const void *split) {
  for (; op && op->origin == Origin::Part && op->split; op = op->parent)
    if (op->split == split)
      return op->splitIndex;
  return std::nullopt;
}

} // namespace

LiveIndex::Entry &LiveIndex::entry(const AbstractOp *op) {
  if (op->id >= entries.size())
    entries.resize(op->id + 1);
  return entries[op->id];
}

void LiveIndex::add(HandleId handle, AbstractOp *op) {
  entry(op).holders.push_back(handle);
  for (AbstractOp *at = op; at && !entry(at).attached; at = at->parent) {
    Entry &state = entry(at);
    state.attached = true;
    if (at->origin == Origin::Part && at->split)
      entry(at->parent).splits[at->split].emplace(at->splitIndex, at);
    else if (at->parent)
      entry(at->parent).children.push_back(at);
    if (at->origin == Origin::Found && !std::exchange(state.inPlaces, true))
      places[at->opClass.names].push_back({at, model.now()});
  }
  for (AbstractOp *at = op; at && !entry(at).occupied;
       at = at->origin == Origin::MadeBeside ? at->container : at->parent) {
    Entry &state = entry(at);
    state.occupied = true;
    // A part is reached through its whole, unless more is known of it.
    const bool distinct = at->origin != Origin::Part || at->opClass != at->parent->opClass;
    if (distinct && !std::exchange(state.inOccupied, true))
      occupied[at->opClass.names][at->opClass.filter].push_back({at, model.now()});
  }
}

void LiveIndex::reclassify(AbstractOp *op) {
  Entry &state = entry(op);
  state.inOccupied = state.occupied;
  if (state.occupied)
    occupied[op->opClass.names][op->opClass.filter].push_back({op, model.now()});
}

void LiveIndex::sweep(AbstractOp *start, Reach reach) {
  llvm::SmallVector<std::pair<AbstractOp *, Reach>> pending = {{start, reach}};
  while (!pending.empty()) {
    const auto [op, here] = pending.pop_back_val();
    Entry &state = entry(op);
    for (const HandleId handle : state.holders)
      victims.push_back({handle, op, here.nested});
    state.holders.clear();
    state.occupied = false;

    const auto detaches = [&](AbstractOp *child) {
      if (child->origin == Origin::MadeBeside && !here.nested)
        return false;
      if (child->origin != Origin::Part) {
        pending.push_back({child, {nullptr, true}});
      } else if (here.nested && !here.probe) {
        pending.emplace_back(child, here);
      } else {
        // It stays attached, since some of what lies below it may be spared.
        if (!here.nested && !entry(child).occupied)
          return false;
        if (!here.probe || mayShare(model, here.probe, child))
          pending.emplace_back(child, here);
        else
          state.occupied = state.occupied || entry(child).occupied;
        return false;
      }
      entry(child).attached = false;
      return true;
    };
    llvm::erase_if(state.children, detaches);
    for (auto &[split, parts] : state.splits) {
      const std::optional<unsigned> position = positionIn(here.probe, split);
      auto [part, end] =
          position ? parts.equal_range(*position) : std::pair(parts.begin(), parts.end());
      state.occupied = state.occupied || part != parts.begin() || end != parts.end();
      while (part != end)
        part = detaches(part->second) ? parts.erase(part) : std::next(part);
    }
  }
}

void LiveIndex::scan(List &list, Time from, llvm::function_ref<bool(AbstractOp *)> visit) {
  auto first = std::ranges::lower_bound(list, from, {}, &Listed::since);
  if (misses > kMaxMisses && static_cast<std::size_t>(list.end() - first) > kRecent)
    first = list.end() - kRecent;
  const auto kept =
      std::remove_if(first, list.end(), [&](const Listed &listed) { return !visit(listed.op); });
  misses += kept - first;
  list.erase(kept, list.end());
}

void LiveIndex::takeSharing(AbstractOp *probe, bool nested) {
  const auto visit = [&](AbstractOp *op) {
    Entry &state = entry(op);
    if (state.occupied && op->whole != probe->whole && mayShare(model, probe, op))
      sweep(op, {probe, nested});
    state.inOccupied = state.occupied;
    return state.occupied;
  };
  const OpClass wanted = probe->opClass;
  for (auto &[names, byFilter] : occupied) {
    if (!model.classes.intersect(wanted.names, names))
      continue;
    if (wanted.filter && byFilter.size() > kMaxFilters) {
      for (const mlir::Attribute filter : {mlir::Attribute(wanted.filter), mlir::Attribute()})
        scan(byFilter[filter], probe->born, visit);
      continue;
    }
    const std::size_t skipped =
        misses > kMaxMisses ? byFilter.size() - std::min(byFilter.size(), kMaxFilters) : 0;
    for (auto &filtered : llvm::drop_begin(byFilter, skipped))
      scan(filtered.second, probe->born, visit);
  }
}

void LiveIndex::takeEnclosed(AbstractOp *outer) {
  const auto contains = [&](const NameSet *names) {
    return OpClasses::likelyContains(outer->opClass.names, names);
  };
  for (auto &[names, list] : places) {
    if (!contains(names))
      continue;
    scan(list, outer->born, [&](AbstractOp *op) {
      Entry &state = entry(op);
      if (state.attached && contains(op->opClass.names) && mayEnclose(model, outer, op)) {
        sweep(op, {nullptr, true});
        // Its parent may list it twice from now on, which does no harm.
        state.attached = false;
      }
      state.inPlaces = state.attached;
      return state.attached;
    });
  }
}

std::vector<ReachedHandle> LiveIndex::takeInnerParts(const AbstractOp *op) {
  if (op->origin != Origin::Part || !op->split)
    return {};
  const AbstractOp *list = op->parent;
  while (list->split == op->split)
    list = list->parent;
  for (auto &[split, parts] : entry(list).splits) {
    auto part = parts.begin();
    auto end = parts.end();
    if (split == op->split && op->whole->outerFirst)
      part = parts.upper_bound(op->splitIndex);
    else if (split == op->split)
      end = parts.lower_bound(op->splitIndex);
    // Past the budget, a run of parts that it does not hold ends the search.
    for (std::size_t spared = 0; part != end && (partsSpared <= kMaxMisses || spared < kRecent);) {
      if (!isListedAround(op, part->second)) {
        ++part;
        ++spared;
        ++partsSpared;
        continue;
      }
      sweep(part->second, {nullptr, true});
      entry(part->second).attached = false;
      part = parts.erase(part);
    }
  }
  return std::exchange(victims, {});
}

std::vector<ReachedHandle> LiveIndex::take(AbstractOp *op) {
  AbstractOp *child = op->around ? op->around : op->whole->around;
  sweep(op, {});
  if (child) {
    sweep(child, {nullptr, true});
    sweep(child->whole, {child, true});
  }
  if (op != op->whole)
    sweep(op->whole, {op, false});
  takeSharing(op, false);
  const bool isLoopAround = child && op->opClass.names->only(kLoopLevels);
  if (isLoopAround) {
    takeSharing(child, true);
    takeEnclosed(child);
  }
  // Unless it is or lies in a known loop, a parent loop is taken to hold nothing but its child.
  if (!isLoopAround || op->parent->opClass.names->only(kLoopLevels))
    takeEnclosed(op);
  return std::exchange(victims, {});
}

} // namespace tlsp::lifetime

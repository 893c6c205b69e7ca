#include "core/catalog/Catalog.h"

#include <algorithm>
#include <iterator>

namespace tlsp {
namespace {

template <typename Entry>
const Entry *find(const std::vector<Entry> &entries, std::string_view name) {
  auto found = std::ranges::lower_bound(
      entries, name, {}, [](const Entry &entry) { return std::string_view(entry.name); });
  return found != entries.end() && found->name == name ? &*found : nullptr;
}

template <typename Entry>
void addNew(std::vector<Entry> &entries, std::vector<Entry> more) {
  if (more.empty())
    return;
  std::ranges::stable_sort(more, {}, &Entry::name);
  auto middle = entries.insert(entries.end(), std::make_move_iterator(more.begin()),
                               std::make_move_iterator(more.end()));
  std::ranges::inplace_merge(entries, middle, {}, &Entry::name);
  entries.erase(std::ranges::unique(entries, {}, &Entry::name).begin(), entries.end());
}

} // namespace

const OpInfo *Catalog::findOp(std::string_view name) const { return find(ops, name); }
const TypeInfo *Catalog::findType(std::string_view name) const { return find(types, name); }
const PassInfo *Catalog::findPass(std::string_view name) const { return find(passes, name); }

void Catalog::merge(Catalog other) {
  addNew(ops, std::move(other.ops));
  addNew(types, std::move(other.types));
  addNew(passes, std::move(other.passes));
}

} // namespace tlsp

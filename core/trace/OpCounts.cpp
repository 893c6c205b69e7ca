#include "core/trace/OpCounts.h"

namespace tlsp {

void OpCounts::add(const OpCounts &other) {
  for (auto [name, count] : other.counts)
    counts[name] += count;
}

void OpCounts::add(const std::vector<NameCount> &list, int sign) {
  for (const NameCount &entry : list)
    counts[entry.name] += std::int64_t{sign} * entry.count;
}

std::vector<NameCount> OpCounts::sorted() const {
  std::vector<NameCount> list;
  for (auto [name, count] : counts)
    if (count > 0)
      list.push_back({name.str(), static_cast<std::uint32_t>(count)});
  llvm::sort(list, [](const NameCount &a, const NameCount &b) {
    return std::tie(b.count, a.name) < std::tie(a.count, b.name);
  });
  return list;
}

} // namespace tlsp

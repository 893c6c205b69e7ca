#include "core/source/Splice.h"

#include <algorithm>

namespace tlsp {

Splice spliceBetween(std::string_view before, std::string_view after) {
  // Comparing a block at a time is many times faster.
  constexpr std::size_t kBlock = 256;
  Offset prefix = 0;
  for (std::size_t step : {kBlock, std::size_t{1}}) {
    for (; before.size() >= step && after.starts_with(before.substr(0, step)); prefix += step) {
      before.remove_prefix(step);
      after.remove_prefix(step);
    }
  }
  for (std::size_t step : {kBlock, std::size_t{1}}) {
    while (before.size() >= step && after.ends_with(before.substr(before.size() - step))) {
      before.remove_suffix(step);
      after.remove_suffix(step);
    }
  }
  return {{prefix, prefix + static_cast<Offset>(before.size())}, static_cast<Offset>(after.size())};
}

Range mapThrough(Range range, Splice splice) {
  Offset newEnd = splice.inserted().end;
  auto shifted = [&](Offset offset) { return offset - splice.range.end + newEnd; };
  if (range.begin >= splice.range.end)
    return {shifted(range.begin), shifted(range.end)};
  if (range.end <= splice.range.begin)
    return range;
  Offset begin = range.begin <= splice.range.begin ? range.begin : newEnd;
  Offset end = range.end >= splice.range.end ? shifted(range.end) : splice.range.begin;
  return {begin, std::max(begin, end)};
}

} // namespace tlsp

#include "core/ide/Wording.h"

#include "core/source/Spelling.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <algorithm>

namespace tlsp {
namespace {

constexpr std::size_t kSummaryNames = 2;
constexpr std::size_t kSummaryValues = 4;
constexpr std::size_t kSummaryValueBytes = 32;

/// A long one is cut.
std::string shortValue(llvm::StringRef value) {

  if (value.size() <= kSummaryValueBytes)
    return value.str();
  std::size_t end = kSummaryValueBytes;
  while (end > 0 && (static_cast<unsigned char>(value[end]) & 0xC0U) == 0x80U)
    --end;
  return value.take_front(end).str() + "…";
}

} // namespace

std::string listNames(std::span<const std::string> names, std::size_t limit) {
  std::span<const std::string> shown = names.first(std::min(limit, names.size()));
  std::string text = llvm::join(shown.begin(), shown.end(), ", ");
  if (names.size() > limit)
    text += " and " + std::to_string(names.size() - limit) + " more";
  return text;
}

std::string listCounts(std::span<const NameCount> counts, std::size_t limit) {
  std::vector<std::string> parts;
  std::size_t rest = 0;
  for (const NameCount &entry : counts) {
    if (parts.size() == limit)
      rest += entry.count;
    else
      parts.push_back(entry.count == 1 ? entry.name
                                       : std::to_string(entry.count) + " × " + entry.name);
  }
  return llvm::join(parts, ", ") + (rest == 0 ? "" : " and " + std::to_string(rest) + " more");
}

std::string countOfKind(std::size_t count, HandleKind kind) {
  if (kind == HandleKind::Op)
    return countOf(count, "op");
  return countOf(count, kind == HandleKind::Value ? "value" : "parameter");
}

std::string summarise(const Association &association) {
  if (association.count == 0)
    return "empty";
  if (association.kind == HandleKind::Param) {
    std::vector<std::string> values;
    for (const PayloadItem &item : association.items)
      if (values.size() < kSummaryValues)
        values.push_back(shortValue(item.number.empty() ? item.text : item.number));
    return "= " + llvm::join(values, ", ") + (values.size() < association.count ? ", …" : "");
  }
  if (association.kind == HandleKind::Value && association.count == 1 &&
      !association.items.empty() && !association.items.front().types.empty())
    return shortValue(association.items.front().types.front());
  if (association.kind == HandleKind::Value || association.byName.empty())
    return countOfKind(association.count, association.kind);
  return listCounts(association.byName, kSummaryNames);
}

std::string formatDuration(std::uint64_t microseconds) {
  double milliseconds = tlsp::milliseconds(microseconds);
  if (milliseconds < 0.1)
    return "under 0.1 ms";
  if (milliseconds < 10)
    return llvm::formatv("{0:F1} ms", milliseconds);
  if (milliseconds < 1000)
    return llvm::formatv("{0:F0} ms", milliseconds);
  return llvm::formatv("{0:F1} s", milliseconds / 1000);
}

} // namespace tlsp

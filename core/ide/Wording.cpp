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

/// `32` for `32 : i64`; a long attribute is cut.
std::string shortValue(llvm::StringRef value) {
  if (!value.empty() && (llvm::isDigit(value.front()) || value.front() == '-'))
    value = value.split(" : ").first;
  if (value.size() <= kSummaryValueBytes)
    return value.str();
  std::size_t end = kSummaryValueBytes;
  while (end > 0 && (static_cast<unsigned char>(value[end]) & 0xC0U) == 0x80U)
    --end;
  return value.take_front(end).str() + "…";
}

/// Splits at the commas that lie outside all brackets.
std::vector<llvm::StringRef> splitParameters(llvm::StringRef text) {
  std::vector<llvm::StringRef> parts;
  std::size_t begin = 0;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at).starts_with("->")) {
      ++at;
    } else if (llvm::StringRef("<([{").contains(text[at])) {
      ++depth;
    } else if (llvm::StringRef(">)]}").contains(text[at])) {
      --depth;
    } else if (text[at] == ',' && depth == 0) {
      parts.push_back(text.slice(begin, at).trim());
      begin = at + 1;
    }
  }
  parts.push_back(text.substr(begin).trim());
  return parts;
}

/// Takes the sizes off `4x?x[8]xf32`.
std::string takeShape(llvm::StringRef &text) {
  if (text.consume_front("*x"))
    return "unranked";
  std::vector<llvm::StringRef> sizes;
  while (true) {
    llvm::StringRef size = text.take_while(
        [](char c) { return llvm::isDigit(c) || c == '?' || c == '[' || c == ']'; });
    if (size.empty() || !text.drop_front(size.size()).starts_with("x"))
      return sizes.empty() ? "scalar" : llvm::join(sizes, " × ");
    sizes.push_back(size);
    text = text.drop_front(size.size() + 1);
  }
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
        values.push_back(shortValue(item.text));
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
  double milliseconds = static_cast<double>(microseconds) / 1000;
  if (milliseconds < 0.1)
    return "under 0.1 ms";
  if (milliseconds < 10)
    return llvm::formatv("{0:F1} ms", milliseconds);
  if (milliseconds < 1000)
    return llvm::formatv("{0:F0} ms", milliseconds);
  return llvm::formatv("{0:F1} s", milliseconds / 1000);
}

std::optional<ShapedType> splitShapedType(std::string_view type) {
  auto [family, rest] = llvm::StringRef(type).split('<');
  if ((family != "tensor" && family != "memref" && family != "vector") || !rest.consume_back(">"))
    return std::nullopt;
  ShapedType shaped;
  shaped.shape = takeShape(rest);
  std::vector<llvm::StringRef> parts = splitParameters(rest);
  shaped.element = parts.front().str();
  if (family == "memref") {
    bool hasLayout = parts.size() > 2 ||
                     (parts.size() == 2 &&
                      (parts[1].starts_with("strided<") || parts[1].starts_with("affine_map<")));
    shaped.layout = hasLayout ? parts[1].str() : "identity";
    shaped.memorySpace = parts.size() > (hasLayout ? 2U : 1U) ? parts.back().str() : "default";
  } else if (parts.size() > 1) {
    shaped.encoding = parts[1].str();
  }
  return shaped;
}

} // namespace tlsp

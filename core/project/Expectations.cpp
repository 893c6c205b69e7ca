#include "core/project/Expectations.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <array>

namespace tlsp {
namespace {

using llvm::StringRef;

constexpr std::array<std::string_view, 4> kKindNames{"error", "warning", "remark", "note"};

struct Parsed {
  Expectation expectation;
  std::uint32_t ownLine = 0;
  /// What follows the `@`.
  StringRef designator;
};

std::optional<Parsed> parse(const SourceFile &file, Range comment) {
  StringRef text = StringRef(file.slice(comment)).rtrim();
  text = text.substr(text.find("expected-"));
  auto begin = static_cast<Offset>(text.data() - file.text().data());
  Parsed parsed;
  parsed.expectation.range = {begin, begin + static_cast<Offset>(text.size())};
  if (!text.consume_front("expected-"))
    return std::nullopt;

  const auto *kind =
      llvm::find_if(kKindNames, [&](std::string_view name) { return text.consume_front(name); });
  if (kind == kKindNames.end())
    return std::nullopt;
  parsed.expectation.kind = static_cast<MlirDiagnostic::Kind>(kind - kKindNames.begin());
  parsed.expectation.isRegex = text.consume_front("-re");
  text = text.ltrim();
  if (text.consume_front("@")) {
    parsed.designator = text.take_until([](char c) { return c == '{' || llvm::isSpace(c); });
    text = text.drop_front(parsed.designator.size()).ltrim();
  }
  if (!text.consume_front("{{") || !text.consume_back("}}"))
    return std::nullopt;
  parsed.expectation.text = text.str();
  parsed.ownLine = file.lineOf(begin);
  return parsed;
}

/// Sets the line that the designator means; false if it is malformed. `@above` and `@below` mean
/// the nearest line outside [firstLine, lastLine], the run of lines that all hold an expectation.
bool place(Parsed &parsed, std::int64_t firstLine, std::int64_t lastLine) {
  StringRef designator = parsed.designator;
  std::int64_t line = parsed.ownLine;
  std::uint32_t distance = 0;
  if (designator == "unknown")
    return true;
  if (designator == "above")
    line = firstLine - 1;
  else if (designator == "below")
    line = lastLine + 1;
  else if (designator.starts_with('+') && !designator.drop_front().getAsInteger(10, distance))
    line += distance;
  else if (designator.starts_with('-') && !designator.drop_front().getAsInteger(10, distance))
    line -= distance;
  else if (!designator.empty())
    return false;
  parsed.expectation.line = static_cast<std::uint32_t>(line);
  return true;
}

/// LLVM's matcher backtracks on back-references and unrolls counted repeats, so that these could
/// stall the front process.
bool isCheapRegex(StringRef pattern) {
  constexpr std::size_t kMaxLength = 1000;
  constexpr std::uint64_t kMostRepeats = 256;
  std::uint64_t repeats = 1;
  for (std::size_t at = 0; at + 1 < pattern.size(); at += pattern[at] == '\\' ? 2 : 1) {
    StringRef rest = pattern.substr(at + 1);
    if (pattern[at] == '\\' && llvm::isDigit(rest.front()))
      return false;
    // Nested repeats multiply. Taking all for nested errs on the safe side.
    std::uint64_t most = 1;
    for (std::uint64_t count = 0; pattern[at] == '{' && !rest.consumeInteger(10, count);
         rest.consume_front(","))
      most = std::max(most, count);
    repeats = llvm::SaturatingMultiply(repeats, most);
  }
  return pattern.size() <= kMaxLength && repeats <= kMostRepeats;
}

} // namespace

std::string_view kindName(MlirDiagnostic::Kind kind) {
  return kKindNames[static_cast<std::size_t>(kind)];
}

bool Expectation::isTooCostly() const {
  return isRegex && llvm::any_of(llvm::drop_begin(llvm::split(text, "{{")), [](StringRef part) {
           return !isCheapRegex(part.split("}}").first);
         });
}

bool Expectation::acceptsMessage(std::string_view message) const {
  if (!isRegex)
    return message.find(text) != std::string_view::npos;
  std::string pattern;
  for (StringRef rest = text; !rest.empty();) {
    auto [literal, tail] = rest.split("{{");
    auto [expression, after] = tail.split("}}");
    pattern += llvm::Regex::escape(literal);
    if (!expression.empty())
      pattern += "(" + (isCheapRegex(expression) ? expression.str() : ".*") + ")";
    rest = after;
  }
  return pattern.empty() || llvm::Regex(pattern).match(message);
}

std::vector<Expectation> readExpectations(const Outline &outline) {
  std::vector<Parsed> all;
  for (Range comment : outline.comments)
    if (std::optional<Parsed> parsed = parse(outline.file, comment))
      all.push_back(std::move(*parsed));

  std::vector<Expectation> expectations;
  for (std::size_t first = 0, end = 0; first < all.size(); first = end) {
    for (++end; end < all.size() && all[end].ownLine == all[end - 1].ownLine + 1;)
      ++end;
    for (std::size_t index = first; index < end; ++index)
      if (place(all[index], all[first].ownLine, all[end - 1].ownLine))
        expectations.push_back(all[index].expectation);
  }
  return expectations;
}

} // namespace tlsp

#include "core/findings/Finding.h"

#include "core/source/Assert.h"

#include <algorithm>
#include <array>

namespace tlsp {

static constexpr std::array<std::string_view, 4> kSeverityNames{"error", "warning", "info", "hint"};

std::string_view severityName(Severity severity) {
  return kSeverityNames[static_cast<std::size_t>(severity)];
}

std::optional<Severity> parseSeverity(std::string_view name) {
  const auto *found = std::ranges::find(kSeverityNames, name);
  if (found == kSeverityNames.end())
    return std::nullopt;
  return static_cast<Severity>(found - kSeverityNames.begin());
}

bool Origin::operator==(const Origin &other) const {
  return file.path() == other.file.path() && start == other.start && end == other.end &&
         range == other.range;
}

std::string applyEdits(std::string_view text, std::vector<TextEdit> edits) {
  std::ranges::stable_sort(edits, {}, &TextEdit::range);
  std::string result;
  Offset copied = 0;
  for (const TextEdit &edit : edits) {
    precondition(edit.range.begin >= copied, "edits do not overlap");
    result += text.substr(copied, edit.range.begin - copied);
    result += edit.text;
    copied = edit.range.end;
  }
  result += text.substr(copied);
  return result;
}

} // namespace tlsp

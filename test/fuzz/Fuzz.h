#pragma once

#include "core/findings/Finding.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

/// Ends the process, which makes libFuzzer save the input.
#define REQUIRE(condition)                                                                         \
  ((condition) ? void() : ::tlsp::fuzz::fail(#condition, __FILE__, __LINE__))

namespace tlsp::fuzz {

/// Each target defines this.
void check(std::string_view input);

[[noreturn]] inline void fail(const char *condition, const char *file, int line) {
  std::fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, condition);
  std::abort();
}

inline bool liesIn(Range range, std::string_view text) {
  return range.begin <= range.end && range.end <= text.size();
}

/// A finding can be shown, and its fixes applied.
inline void checkFinding(const Finding &finding, std::string_view text) {
  REQUIRE(!finding.message.empty());
  REQUIRE(liesIn(finding.span.range, text));
  for (const Fix &fix : finding.fixes) {
    for (const TextEdit &edit : fix.edits)
      REQUIRE(liesIn(edit.range, text));
    REQUIRE(applyEdits(text, fix.edits) != text);
  }
}

} // namespace tlsp::fuzz

#include "core/execute/Queries.h"

#include <array>

namespace tlsp::execute {

const char *nameOf(Distribution distribution) {
  return std::array{"mixed", "positive", "negative", "full-range", "0-or-1", "zero", "all-1"}.at(
      static_cast<std::size_t>(distribution));
}

const char *nameOf(Verdict verdict) {
  return std::array{"same", "differs", "skipped"}.at(static_cast<std::size_t>(verdict));
}

} // namespace tlsp::execute

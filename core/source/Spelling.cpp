#include "core/source/Spelling.h"

#include "llvm/ADT/StringRef.h"

namespace tlsp {

void NearestName::consider(std::string_view candidate) {
  // A bound of 0 would mean "unbounded" to LLVM.
  unsigned edits = llvm::StringRef(typed).edit_distance(candidate, true, maxEdits + 1);
  if (edits > maxEdits || (edits == maxEdits && nearest && *nearest <= candidate))
    return;
  maxEdits = edits;
  nearest = candidate;
}

std::string countOf(std::size_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string shortOpName(std::string_view name) {
  llvm::StringRef rest = name;
  if (rest.consume_front("transform."))
    rest.consume_front("structured.");
  return rest.str();
}

std::string describeLine(unsigned line, const std::string &fileName) {
  return "line " + std::to_string(line + 1) + (fileName.empty() ? "" : " of " + fileName);
}

} // namespace tlsp

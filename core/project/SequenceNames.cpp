#include "core/project/SequenceNames.h"

namespace tlsp {

SequenceNames sequenceNamesOf(const Outline &outline) {
  SequenceNames names;
  for (const Statement &statement : outline.statements) {
    std::string_view op = outline.name(statement);
    if (op.starts_with("transform."))
      op.remove_prefix(op.find('.') + 1);
    bool defines = op == "named_sequence" && !statement.regions.empty();
    if (!defines && op != "include" && op != "foreach_match" && op != "collect_matching")
      continue;
    for (TokenId id : outline.ownTokens(statement)) {
      if (outline.tokens[id].kind != TokenKind::Symbol)
        continue;
      (defines ? names.defined : names.used).emplace(outline.text(outline.tokens[id]));
      if (defines)
        break;
    }
  }
  return names;
}

} // namespace tlsp

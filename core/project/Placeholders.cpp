#include "core/project/Placeholders.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace tlsp {

using llvm::StringRef;

static bool isNameChar(char c) { return llvm::isAlnum(c) || c == '_'; }

static bool consumeName(StringRef &text) {
  if (text.empty() || llvm::isDigit(text.front()) || !isNameChar(text.front()))
    return false;
  text = text.drop_while(isNameChar);
  return true;
}

static bool consumeThrough(StringRef &text, StringRef end) {
  std::size_t at = text.take_until([](char c) { return c == '\n' || c == '\r'; }).find(end);
  if (at == StringRef::npos)
    return false;
  text = text.drop_front(at + end.size());
  return true;
}

/// `inCode` says that a `$` here is not in a string and cannot continue a name.
static bool consumePlaceholder(StringRef &text, bool inCode) {
  if (text.consume_front("${"))
    return consumeName(text) && consumeThrough(text, "}");
  if (text.consume_front("$"))
    return inCode && consumeName(text);
  if (text.consume_front("@"))
    return consumeName(text) && text.consume_front("@");
  if (text.consume_front("{% ") || text.consume_front("{%-"))
    return consumeThrough(text, "%}");
  if (!text.consume_front("{{"))
    return false;
  text = text.ltrim(' ');
  return consumeName(text) && consumeThrough(text, "}}");
}

std::optional<Range> findPlaceholder(const Outline &outline, Range part) {
  constexpr std::size_t kMaxLength = 120;
  StringRef text = StringRef(outline.file.text()).take_front(part.end);
  for (std::size_t at = part.begin; (at = text.find_first_of("$@{", at)) != StringRef::npos; ++at) {
    auto begin = static_cast<Offset>(at);
    bool inCode = false;
    if (text[at] == '$' && (at == 0 || StringRef(" \t\r\n[(<,=").contains(text[at - 1]))) {
      std::optional<TokenId> token = outline.tokenAt(begin);
      inCode = token && outline.tokens[*token].range.begin == begin;
    }
    StringRef rest = text.substr(at, kMaxLength);
    if (!consumePlaceholder(rest, inCode))
      continue;
    auto comment = std::ranges::upper_bound(outline.comments, begin, {}, &Range::end);
    if (comment == outline.comments.end() || !comment->contains(begin))
      return Range{begin, static_cast<Offset>(rest.data() - text.data())};
  }
  return std::nullopt;
}

} // namespace tlsp

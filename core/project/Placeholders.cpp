#include "core/project/Placeholders.h"

#include "core/project/Files.h"
#include "core/project/Knobs.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>

namespace tlsp {

using llvm::StringRef;

static constexpr std::size_t kMaxPlaceholderLength = 120;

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
  StringRef text = StringRef(outline.file.text()).take_front(part.end);
  for (std::size_t at = part.begin; (at = text.find_first_of("$@{", at)) != StringRef::npos; ++at) {
    auto begin = static_cast<Offset>(at);
    bool inCode = false;
    if (text[at] == '$' && (at == 0 || StringRef(" \t\r\n[(<,=").contains(text[at - 1]))) {
      std::optional<TokenId> token = outline.tokenAt(begin);
      inCode = token && outline.tokens[*token].range.begin == begin;
    }
    StringRef rest = text.substr(at, kMaxPlaceholderLength);
    if (!consumePlaceholder(rest, inCode))
      continue;
    auto comment = std::ranges::upper_bound(outline.comments, begin, {}, &Range::end);
    if (comment == outline.comments.end() || !comment->contains(begin))
      return Range{begin, static_cast<Offset>(rest.data() - text.data())};
  }
  return std::nullopt;
}

std::optional<Range> findUnfilledPlaceholder(const Outline &outline, Range part,
                                             const Defines &defines) {
  std::optional<Range> found;
  while ((found = findPlaceholder(outline, part)) &&
         defines.contains(placeholderName(outline.file.slice(*found))))
    part.begin = found->end;
  return found;
}

static bool isDefineName(StringRef name) {
  return !name.empty() && !llvm::isDigit(name.front()) && name.front() != '.' &&
         llvm::all_of(name, [](char c) { return isNameChar(c) || c == '.'; });
}

std::string placeholderName(std::string_view placeholder) {
  StringRef name = placeholder;
  // As in a shell's `${X:-4}`.
  if (name.starts_with("${"))
    name = name.split(":-").first;
  name = name.trim("$@{} ");
  return isDefineName(name) ? name.str() : "";
}

bool isPlaceholderWord(std::string_view word) {
  return llvm::any_of(word, llvm::isUpper) && llvm::none_of(word, llvm::isLower);
}

namespace {

class PlaceholderFiller {
public:
  PlaceholderFiller(const SourceFile &file, Range part, const Defines &defines)
      : text(StringRef(file.text()).take_front(part.end)), defines(defines),
        lexed(lex(file.text(), part)) {}

  std::vector<TextEdit> fill() && {
    TokenKind before = TokenKind::Other;
    for (const Token &token : lexed.tokens) {
      for (at = std::max(at, token.range.begin); at < token.range.end;)
        if (!readPlaceholder())
          readBareText(token, before);
      before = token.kind;
    }
    return std::move(edits);
  }

private:
  /// Moves past the next `size` bytes, and fills them if `name` has a value.
  void pass(std::size_t size, const std::string &name) {
    Range range{at, at + static_cast<Offset>(size)};
    if (auto found = defines.find(name); found != defines.end())
      edits.push_back({range, found->second});
    at = range.end;
  }

  bool readPlaceholder() {
    StringRef ahead = text.substr(at, kMaxPlaceholderLength);
    StringRef rest = ahead;
    if (!consumePlaceholder(rest, /*inCode=*/true))
      return false;
    StringRef whole = ahead.drop_back(rest.size());
    pass(whole.size(), placeholderName(whole));
    return true;
  }

  void readBareText(const Token &token, TokenKind before) {
    StringRef word = text.slice(at, token.range.end).take_while(isNameChar);
    bool isCode = token.kind == TokenKind::Word || token.kind == TokenKind::Number;
    bool isName = token.kind == TokenKind::Value || token.kind == TokenKind::Block;
    if (word.empty() || isName)
      return pass(std::max<std::size_t>(word.size(), 1), "");
    // In a string, a symbol or an op's name, a small word is more likely meant as it stands.
    bool fits = isPlaceholderWord(word) || (isCode && word.size() == token.range.size());
    if (!isCode || (fits && defines.contains(word.str())))
      return pass(word.size(), fits ? word.str() : "");
    // A shape, such as `Mx4xELEMENT`, is one word.
    Offset end = at + static_cast<Offset>(word.size());
    for (StringRef size : llvm::split(word, 'x')) {
      bool isSize = isPlaceholderWord(size) || (before == TokenKind::Less && word.contains('x'));
      pass(size.size(), isSize ? size.str() : "");
      at = std::min(at + 1, end);
    }
  }

  StringRef text;
  const Defines &defines;
  LexedText lexed;
  Offset at = 0;
  std::vector<TextEdit> edits;
};

} // namespace

std::vector<TextEdit> fillPlaceholders(const SourceFile &file, Range part, const Defines &defines) {
  if (defines.empty() || isBytecode(file.text()))
    return {};
  return PlaceholderFiller(file, part, defines).fill();
}

std::vector<TextEdit> fillsOf(const SourceFile &file, Range part, const Settings &settings) {
  std::vector<TextEdit> fills = fillPlaceholders(file, part, settings.defines);
  if (!settings.selectsFirstOptions || isBytecode(file.text()) || !file.find("tune.", part))
    return fills;
  for (const Knob &knob : findKnobs(Outline(file, part))) {
    if (!knob.selected.empty())
      continue;
    // A fill stands for some text, here the bracket before the selection.
    TextEdit selection = knob.select(knob.options.front());
    fills.push_back({{selection.range.begin - 1, selection.range.end}, ">" + selection.text});
  }
  std::ranges::sort(fills, {}, &TextEdit::range);
  return fills;
}

void keepPlaceholders(std::vector<Finding> &findings, const Inputs &inputs) {
  std::map<FileId, std::vector<TextEdit>> fills;
  for (Finding &finding : findings) {
    if (finding.fixes.empty() || inputs.settings.defines.empty())
      continue;
    const SourceFile &file = inputs.files[finding.span.file];
    auto [known, isNew] = fills.try_emplace(finding.span.file);
    if (isNew)
      known->second = fillPlaceholders(file, {0, file.size()}, inputs.settings.defines);
    auto losesOne = [&, &filled = known->second](const TextEdit &edit) {
      return llvm::any_of(filled, [&](const TextEdit &fill) {
        return fill.range.begin < edit.range.end && edit.range.begin < fill.range.end &&
               !StringRef(edit.text).contains(file.slice(fill.range));
      });
    };
    std::erase_if(finding.fixes, [&](const Fix &fix) { return llvm::any_of(fix.edits, losesOne); });
  }
}

std::optional<std::pair<std::string, std::string>> parseDefine(std::string_view text) {
  auto [name, value] = StringRef(text).split('=');
  if (name.size() == text.size() || !isDefineName(name))
    return std::nullopt;
  return std::pair(name.str(), value.str());
}

} // namespace tlsp

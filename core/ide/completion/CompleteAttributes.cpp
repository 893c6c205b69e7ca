#include "core/catalog/Format.h"
#include "core/catalog/Snippet.h"
#include "core/ide/completion/CompletionSite.h"
#include "core/ide/completion/SignatureHelp.h"

#include "llvm/ADT/StringExtras.h"

namespace tlsp {
namespace {

using Kind = Completion::Kind;
using llvm::StringRef;

StringRef unquoted(StringRef text) { return text.trim('"'); }

/// The key of the dictionary entry whose value starts at `value`; empty if there is none.
StringRef keyBefore(const CompletionSite &site, TokenId value) {
  return site.lexed.kind(value - 1) == TokenKind::Equal ? unquoted(site.lexed.text(value - 2))
                                                        : StringRef();
}

bool isAtKey(const CompletionSite &site) {
  return site.lexed.kind(site.bracket()) == TokenKind::LBrace &&
         (site.cursor.before == site.bracket() ||
          site.lexed.kind(site.cursor.before) == TokenKind::Comma);
}

/// Whether the statement has this key already, before the cursor or after it.
bool hasKey(const CompletionSite &site, StringRef key) {
  for (TokenId id = site.bracket() + 1;
       id < site.cursor.statement->endToken && site.lexed.kind(id) != TokenKind::RBrace; ++id)
    if (unquoted(site.lexed.text(id)) == key && site.outline().tokens[id].range != site.cursor.word)
      return true;
  return false;
}

/// The pass whose options the cursor is in, or null.
const PassInfo *passOfOptions(const CompletionSite &site) {
  if (site.opName() != "transform.apply_registered_pass" || site.cursor.open.empty() ||
      keyBefore(site, site.cursor.open.front()) != "options")
    return nullptr;
  return site.catalog.findPass(unquoted(site.lexed.text(site.cursor.typed.front())));
}

void addPassOptions(CompletionSite &site, const PassInfo &pass) {
  bool inString = site.cursor.wordKind == TokenKind::String;
  if (!isAtKey(site)) {
    const PassOptionInfo *option = findNamed(pass.options, keyBefore(site, site.cursor.before + 1));
    if (!option || (inString && option->type == "bool"))
      return;
    for (const std::string &keyword : option->keywords)
      site.add(
          {Kind::Constant, inString || option->type == "bool" ? keyword : '"' + keyword + '"'});
    return;
  }
  for (const PassOptionInfo &option : pass.options) {
    if (hasKey(site, option.name))
      continue;
    std::string detail = option.type;
    if (!option.defaultValue.empty())
      detail += (detail.empty() ? "default " : ", default ") + option.defaultValue;
    Completion item{Kind::Attribute, option.name, detail, textDocumentation(option.description)};
    if (!inString)
      item.snippet = '"' + option.name + "\" = $0";
    site.add(std::move(item));
  }
}

bool expectsOpName(const CompletionSite &site) {
  TokenId bracket = site.bracket();
  StringRef key = keyBefore(site, site.cursor.before + 1);
  if (site.lexed.kind(bracket) == TokenKind::Less)
    return site.lexed.text(bracket - 1) == "!transform.op";
  if (site.lexed.kind(bracket) != TokenKind::LSquare)
    return key == "op_name" || (site.opName() == "transform.select" && site.cursor.typed.empty());
  key = keyBefore(site, bracket);
  return site.lexed.text(bracket - 2) == "ops" ||
         site.opName() == "transform.match.operation_name" || key == "contraction" ||
         key.ends_with("_ops");
}

void addAttributeNames(CompletionSite &site) {
  auto addUnit = [&](const char *name, const char *detail) {
    if (!hasKey(site, name))
      site.add({Kind::Attribute, name, detail});
  };
  if (site.opName() == "transform.named_sequence" && site.cursor.open.size() > 1) {
    addUnit("transform.readonly", "the sequence only reads this argument");
    addUnit("transform.consumed", "the sequence consumes this argument");
    return;
  }
  if (site.opName().ends_with("module"))
    addUnit("transform.with_named_sequence", "the module holds named sequences");
  // Other braces, such as those of `ops{...}`, are part of the op's own syntax.
  if (!site.cursor.op || site.cursor.open.size() > 1)
    return;
  std::vector<std::string> placed = variablesOf(parseFormat(*site.cursor.op));
  for (bool required : {true, false}) {
    for (const AttributeInfo &attribute : site.cursor.op->attributes) {
      if (attribute.required != required || llvm::is_contained(placed, attribute.name) ||
          hasKey(site, attribute.name))
        continue;
      Completion item{Kind::Attribute, attribute.name, describeAttribute(attribute)};
      TokenId after = site.cursor.before + (site.cursor.word.empty() ? 1 : 2);
      if (std::string value = sampleValueOf(attribute); !value.empty() &&
                                                        !attribute.storage.empty() &&
                                                        site.lexed.kind(after) != TokenKind::Equal)
        item.snippet = attribute.name + " = " + fieldFor(value, 1);
      site.add(std::move(item));
    }
  }
}

/// Whether the open brace follows a keyword of the op's format, and so is no attribute dictionary.
bool belongsToFormat(const CompletionSite &site) {
  if (!site.cursor.op)
    return false;
  std::vector<OpSyntax::Piece> pieces = syntaxOf(*site.cursor.op).pieces;
  std::string_view keyword = site.lexed.text(site.bracket() - 1);
  return std::ranges::adjacent_find(pieces, [&](const auto &left, const auto &right) {
           const AttributeInfo *attribute = findNamed(site.cursor.op->attributes, right.name);
           return left.kind == OpSyntax::Piece::Kind::Literal && left.name == keyword &&
                  (right.name == "{" || (attribute && attribute->storage == "DictionaryAttr"));
         }) != pieces.end();
}

} // namespace

void replaceInString(CompletionSite &site) {
  const Cursor &cursor = site.cursor;
  // A string that is not closed runs to the end of its line, most of which is not the name.
  StringRef rest = site.view.source().slice({cursor.offset, cursor.word.end});
  rest = rest.take_while([](char c) { return llvm::isAlnum(c) || StringRef("_.-").contains(c); });
  site.draft.replaced = {cursor.word.begin + 1, cursor.offset + static_cast<Offset>(rest.size())};
}

bool addStringContents(CompletionSite &site) {
  const Cursor &cursor = site.cursor;
  if (cursor.wordKind != TokenKind::String)
    return false;
  replaceInString(site);
  if (site.opName() == "transform.apply_registered_pass" && cursor.typed.empty()) {
    for (const PassInfo &pass : site.catalog.passes)
      site.add({Kind::Pass, pass.name, pass.summary, markdownDocumentation(pass.description)});
  } else if (const PassInfo *pass = passOfOptions(site)) {
    addPassOptions(site, *pass);
  } else if (expectsOpName(site)) {
    addPayloadOpNames(site);
  }
  return true;
}

bool addDictionaryEntries(CompletionSite &site) {
  if (site.cursor.wordKind != TokenKind::Word && site.cursor.wordKind != TokenKind::Other)
    return false;
  if (site.lexed.kind(site.bracket()) == TokenKind::Less) {
    const TypeInfo *wrapper = site.catalog.findType(site.lexed.text(site.bracket() - 1));
    if (wrapper)
      for (const std::string &keyword : wrapper->keywords)
        site.add({Kind::Constant, keyword});
  } else if (const PassInfo *pass = passOfOptions(site)) {
    addPassOptions(site, *pass);
    return true;
  } else if (isAtKey(site) && !belongsToFormat(site)) {
    addAttributeNames(site);
    return true;
  }
  return !site.draft.items.empty();
}

} // namespace tlsp

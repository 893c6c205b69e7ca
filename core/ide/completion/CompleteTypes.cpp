#include "core/ide/completion/CompletionSite.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

namespace tlsp {
namespace {

using Kind = Completion::Kind;

Completion withParameters(Kind kind, const std::string &name, const std::string &inside) {
  return {kind, name, {}, {}, name + "<" + inside + ">"};
}

Completion itemFor(const TypeInfo &type) {
  Completion item{type.name.starts_with('!') ? Kind::Type : Kind::Attribute, type.name,
                  type.summary, markdownDocumentation(type.description)};
  if (type.name == "!transform.op")
    item.snippet = type.name + "<\"${1:linalg.matmul}\">";
  else if (type.name == "!transform.param")
    item.snippet = type.name + "<${1:i64}>";
  else if (!type.keywords.empty())
    item.snippet = type.name + "<${1:" + type.keywords.front() + "}>";
  else if (type.hasParameters)
    item.snippet = type.name + "<$0>";
  return item;
}

} // namespace

std::vector<Completion> namesAfterSigil(const CompletionSite &site, char sigil) {
  constexpr std::size_t kLongestDetail = 120;
  const Outline &outline = site.outline();
  Kind kind = sigil == '!' ? Kind::Type : Kind::Attribute;
  std::vector<Completion> items;
  for (const Definition *alias : site.view.names.visibleAt(site.cursor.offset, NameKind::Alias)) {
    const Statement &statement = outline.statements[alias->statement];
    bool isLocation = site.lexed.text(alias->token + 2) == "loc";
    if (!site.lexed.text(alias->token).starts_with(sigil) || &statement == site.cursor.statement ||
        isLocation != (site.lexed.text(site.bracket() - 1) == "loc"))
      continue;
    std::string_view value =
        outline.file.slice({outline.tokens[alias->token + 1].range.end, statement.range.end});
    items.push_back({kind, std::string(site.lexed.text(alias->token)),
                     llvm::StringRef(value).trim().take_front(kLongestDetail).str()});
  }

  std::size_t aliases = items.size();
  for (const TypeInfo &type : site.catalog.types)
    if (type.name.starts_with(sigil))
      items.push_back(itemFor(type));
  std::set<std::string_view> seen;
  // MLIR cannot list the types of a plugin, but the file may show some.
  for (const Token &token : outline.tokens)
    if (std::string_view name = outline.text(token);
        name.starts_with(sigil) && name.find('.') != std::string_view::npos &&
        token.range != site.cursor.word && !site.catalog.findType(name) && seen.insert(name).second)
      items.push_back({kind, std::string(name)});
  if (site.cursor.inScript)
    std::ranges::stable_sort(std::span(items).subspan(aliases), {}, [](const Completion &item) {
      return std::pair(!item.label.starts_with("!transform."), item.label != "!transform.any_op");
    });
  // Some parse their types by hand, so that no list has them.
  for (const std::string &dialect : site.catalog.dialects)
    items.push_back({Kind::Dialect, sigil + dialect, "dialect"});
  return items;
}

bool addElementTypes(CompletionSite &site) {
  // The `f32` is part of the number in `4x4xf32`, and of the word in `?xf32`.
  llvm::StringRef prefix = site.prefix();
  llvm::StringRef before = site.lexed.text(site.cursor.before);
  bool inShape = site.cursor.wordKind == TokenKind::Number ||
                 (prefix.starts_with("x") && (before == "?" || before == "*" || before == "]"));
  if (!inShape || site.lexed.kind(site.bracket()) != TokenKind::Less)
    return false;
  std::size_t end =
      prefix.take_while([](char c) { return llvm::isDigit(c) || c == 'x'; }).rfind('x');
  if (end == llvm::StringRef::npos)
    return false;
  site.draft.replaced.begin += static_cast<Offset>(end) + 1;
  site.draft.items = builtinTypes();
  llvm::append_range(site.draft.items, namesAfterSigil(site, '!'));
  return true;
}

const std::vector<Completion> &builtinTypes() {
  static const std::vector<Completion> kItems = [] {
    std::vector<Completion> items;
    for (const char *name : {"f32", "f16", "bf16", "f64", "index", "i1", "i8", "i16", "i32", "i64",
                             "tf32", "f80", "f128", "f8E4M3FN", "f8E5M2", "none"})
      items.push_back({Kind::Type, name});
    for (const char *name : {"tensor", "memref", "vector", "complex", "tuple"})
      items.push_back(withParameters(Kind::Type, name, "$0"));
    for (std::string name : {"i", "si", "ui"})
      items.push_back({Kind::Type, name + "<N>", "an integer of N bits", {}, name + "${1:32}"});
    return items;
  }();
  return kItems;
}

std::vector<Completion> builtinAttributes() {
  std::vector<Completion> items;
  for (const char *name : {"true", "false", "unit"})
    items.push_back({Kind::Constant, name});
  items.push_back(withParameters(Kind::Attribute, "affine_map", "(${1:d0}) -> (${2:d0})"));
  items.push_back(withParameters(Kind::Attribute, "affine_set", "(${1:d0}) : (${2:d0 >= 0})"));
  items.push_back(withParameters(Kind::Attribute, "array", "${1:i64}: ${2:1}"));
  for (const char *name : {"dense", "dense_resource", "sparse", "strided"})
    items.push_back(withParameters(Kind::Attribute, name, "$0"));
  items.push_back({Kind::Attribute, "loc", {}, {}, "loc($0)"});
  return items;
}

} // namespace tlsp

#include "core/catalog/Format.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringRef.h"

namespace tlsp {
namespace {

using Kind = FormatElement::Kind;

class FormatParser {
public:
  explicit FormatParser(llvm::StringRef text) : rest(text) {}

  Format elements(unsigned depth) {
    Format format;
    while (depth < kDeepest) {
      FormatElement next;
      if (take("`")) {
        next.text = until('`');
      } else if (take("\"")) {
        until('"');
      } else if (take("$")) {
        next = {Kind::Variable, word()};
      } else if (take("(")) {
        next = {Kind::Optional, {}, parts(depth)};
        if (take(":") && take("("))
          next.parts.push_back(parts(depth).front());
        take("?");
      } else if (std::string name = word(); !name.empty()) {
        next = take("<") ? FormatElement{Kind::Custom, until('>')}
                         : FormatElement{Kind::Directive, name};
        if (takesArguments(name) && take("("))
          next.parts = parts(depth);
      } else {
        break;
      }
      next.isAnchor = take("^");
      if (next.kind != Kind::Literal ||
          (!llvm::StringRef(next.text).trim().empty() && next.text != "\\n"))
        format.push_back(std::move(next));
    }
    return format;
  }

private:
  static constexpr unsigned kDeepest = 32;

  static bool takesArguments(llvm::StringRef directive) {
    return llvm::is_contained({"custom", "type", "functional-type", "qualified", "ref", "oilist"},
                              directive);
  }

  bool take(llvm::StringRef text) {
    rest = rest.ltrim();
    return rest.consume_front(text);
  }

  std::string until(char end) {
    auto [taken, after] = rest.split(end);
    rest = after;
    return taken.str();
  }

  std::string word() {
    llvm::StringRef taken =
        rest.take_while([](char c) { return llvm::isAlnum(c) || c == '_' || c == '-'; });
    rest = rest.drop_front(taken.size());
    return taken.str();
  }

  std::vector<Format> parts(unsigned depth) {
    std::vector<Format> found{elements(depth + 1)};
    while (take(",") || take("|"))
      found.push_back(elements(depth + 1));
    take(")");
    return found;
  }

  llvm::StringRef rest;
};

} // namespace

Format parseFormat(const OpInfo &op) {
  std::string_view known = knownOp(op.name).format;
  return FormatParser(known.empty() ? std::string_view(op.format) : known).elements(0);
}

std::vector<std::string> variablesOf(const Format &format) {
  std::vector<std::string> names;
  for (const FormatElement &element : format) {
    if (element.kind == Kind::Variable)
      names.push_back(element.text);
    for (const Format &part : element.parts)
      llvm::append_range(names, variablesOf(part));
  }
  return names;
}

bool needsBlank(std::string_view before, std::string_view next) {
  if (before.empty() || next.empty() || before.ends_with("failures"))
    return false;
  return !llvm::StringRef("([{< \t").contains(before.back()) &&
         !llvm::StringRef(")]}>,").contains(next.front());
}

} // namespace tlsp

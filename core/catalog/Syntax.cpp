#include "core/catalog/Syntax.h"

#include "core/catalog/Format.h"

#include <algorithm>

namespace tlsp {
namespace {

using Kind = FormatElement::Kind;
using PieceKind = OpSyntax::Piece::Kind;

std::string valueName(const ValueInfo &value) {
  return "%" + (value.name.empty() ? "result" : value.name) +
         (value.arity == Arity::Variadic ? "..." : "");
}

class SyntaxWriter {
public:
  explicit SyntaxWriter(const OpInfo &op) : op(op) {}

  OpSyntax write(const Format &format) {
    for (const ValueInfo &result : op.results)
      syntax.text += valueName(result) + (&result == &op.results.back() ? " = " : ", ");
    syntax.text += op.name;
    named = variablesOf(format);
    writeAll(format);
    return std::move(syntax);
  }

private:
  void append(std::string_view text) {
    if (needsBlank(syntax.text, text))
      syntax.text += ' ';
    syntax.text += text;
  }

  void add(PieceKind kind, std::string name, const std::string &text) {
    append(text);
    auto end = static_cast<Offset>(syntax.text.size());
    syntax.pieces.push_back(
        {kind, std::move(name), {end - static_cast<Offset>(text.size()), end}, optionalDepth > 0});
  }

  void writeAll(const Format &format) {
    for (const FormatElement &element : format) {
      switch (element.kind) {
      case Kind::Literal:
        add(PieceKind::Literal, element.text, element.text);
        break;
      case Kind::Variable:
        writeVariable(element.text);
        break;
      case Kind::Directive:
        writeDirective(element);
        break;
      case Kind::Custom:
        writeCustom(element);
        break;
      case Kind::Optional:
        writeChoice(element.parts);
        break;
      }
    }
  }

  void writeChoice(const std::vector<Format> &choices) {
    ++optionalDepth;
    append("(");
    for (const Format &choice : choices) {
      if (&choice != &choices.front())
        append("|");
      writeAll(choice);
    }
    append(choices.size() == 1 ? ")?" : ")");
    --optionalDepth;
  }

  void writeVariable(const std::string &name) {
    const AttributeInfo *attribute = findNamed(op.attributes, name);
    if (const ValueInfo *operand = findNamed(op.operands, name))
      add(PieceKind::Operand, name, valueName(*operand));
    else if (std::ranges::count(op.regions, name) > 0)
      add(PieceKind::Region, name, "{ ... }");
    else if (!attribute || attribute->storage != "UnitAttr")
      add(PieceKind::Attribute, name, "$" + name);
  }

  /// Names the attributes that have no place of their own.
  void writeDictionary(bool withKeyword) {
    std::string listed;
    for (const AttributeInfo &attribute : op.attributes)
      if (std::ranges::count(named, attribute.name) == 0)
        listed += (listed.empty() ? "" : ", ") + attribute.name + (attribute.required ? "" : "?");
    if (!listed.empty())
      add(PieceKind::Dictionary, {}, (withKeyword ? "attributes {" : "{") + listed + "}");
  }

  void writeDirective(const FormatElement &element) {
    const std::string &name = element.text;
    if (name.starts_with("attr-dict")) {
      writeDictionary(name.ends_with("keyword"));
    } else if (name == "functional-type") {
      add(PieceKind::Types, {}, "(operand types) -> result types");
    } else if (name == "type" && !element.parts.empty() && !element.parts[0].empty()) {
      add(PieceKind::Types, {}, "type(" + element.parts[0][0].text + ")");
    } else if (name == "operands") {
      for (const ValueInfo &operand : op.operands)
        writeVariable(operand.name);
    } else if (name == "regions" || name == "successors") {
      add(PieceKind::Region, {}, name == "regions" ? "{ ... }" : "^block");
    } else if (name == "oilist") {
      for (const Format &clause : element.parts)
        writeChoice({clause});
    } else if (name == "qualified" && !element.parts.empty()) {
      writeAll(element.parts.front());
    }
  }

  void writeCustom(const FormatElement &element) {
    std::vector<std::string> names = variablesOf({element});
    bool onlyTypes = std::ranges::all_of(element.parts, [](const Format &part) {
      return part.empty() || part.front().kind != Kind::Variable;
    });
    if (onlyTypes || names.empty())
      return add(PieceKind::Types, {},
                 element.text == "SemiFunctionType" ? "(operand type) -> result types" : "types");
    if (element.text == "ForeachMatchSymbols")
      return add(PieceKind::Attribute, names.front(), "@matcher -> @action, ...");
    if (element.text == "SequenceOpOperands")
      return add(PieceKind::Operand, names.front(), "(%root : type)?");
    if (!element.text.ends_with("DynamicIndexList") || names.size() < 2)
      return writeVariable(names.front());
    // The operand that holds the dynamic entries is the last of the variables that are operands.
    auto list = std::ranges::find_if(names.rbegin(), names.rend(), [&](const std::string &name) {
      return findNamed(op.operands, name) != nullptr;
    });
    add(PieceKind::Operand, list == names.rend() ? names.front() : *list,
        "[integer or %handle, ...]");
  }

  const OpInfo &op;
  OpSyntax syntax;
  std::vector<std::string> named;
  unsigned optionalDepth = 0;
};

} // namespace

OpSyntax syntaxOf(const OpInfo &op) {
  Format format = parseFormat(op);
  return format.empty() ? OpSyntax() : SyntaxWriter(op).write(format);
}

} // namespace tlsp

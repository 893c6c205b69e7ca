#include "core/catalog/Snippet.h"

#include "core/catalog/Format.h"

#include "llvm/ADT/StringExtras.h"

#include <algorithm>
#include <map>

namespace tlsp {
namespace {

using Kind = FormatElement::Kind;
using llvm::StringRef;

constexpr std::uint32_t kMostResults = 64;

class SnippetWriter {
public:
  SnippetWriter(const OpInfo &op, const SnippetContext &context) : op(op), context(context) {}

  std::string write() {
    StringRef usual = knownOp(op.name).usual;
    Format format = usual.empty() ? parseFormat(op) : parseFormat({.format = usual.str()});
    if (format.empty())
      return {};
    named = variablesOf(format);
    countResults(!usual.empty());
    writeResultNames();
    text += op.name;
    writeAll(format);
    return understood ? text : std::string();
  }

private:
  void countResults(bool usual) {
    auto single = static_cast<std::uint32_t>(
        std::ranges::count(op.results, Arity::Single, &ValueInfo::arity));
    // What an op with a body or a callee returns is up to those.
    bool returnsMore = op.regions.empty() && !usual && !findNamed(op.attributes, "actions");
    results = expandResults(
        op, context.namedResults.value_or(single + static_cast<std::uint32_t>(returnsMore)));
    listLength = std::max<std::size_t>(results.size() - single, 1);
  }

  void writeResultNames() {
    if (context.namedResults || results.empty())
      return;
    for (const ValueInfo *result : results)
      text += (text.empty() ? "%" : ", %") +
              field(context.freshName(result->name.empty() ? "result" : result->name));
    text += " = ";
  }

  std::string field(StringRef value) {
    return "${" + std::to_string(++fields) + ":" + escapeSnippet(value) + "}";
  }

  void append(const std::string &piece) {
    if (needsBlank(text, piece))
      text += ' ';
    text += piece;
  }

  void writeLiteral(StringRef literal) {
    std::string piece;
    while (!literal.empty()) {
      if (literal.consume_front("'")) {
        piece += field(literal.split('\'').first);
        literal = literal.split('\'').second;
      } else if (literal.consume_front("§")) {
        piece += "%" + field(context.freshName("op"));
      } else if (literal.consume_front("¶")) {
        piece += "$0";
      } else {
        piece += literal.front();
        literal = literal.drop_front();
      }
    }
    append(piece);
  }

  void writeAll(const Format &format) {
    for (const FormatElement &element : format) {
      switch (element.kind) {
      case Kind::Literal:
        writeLiteral(element.text);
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
        if (isNeeded(element.parts.front()))
          writeAll(element.parts.front());
        else if (element.parts.size() > 1)
          writeAll(element.parts[1]);
        break;
      }
    }
  }

  /// Whether an optional part holds something that is required, or the type of what is there.
  bool isNeeded(const Format &part) const {
    return std::ranges::any_of(variablesOf(part), [&](const std::string &name) {
      const AttributeInfo *attribute = findNamed(op.attributes, name);
      return (attribute && attribute->required && attribute->storage != "UnitAttr") ||
             !typesOf(name).empty();
    });
  }

  void writeVariable(const std::string &name) {
    if (const ValueInfo *operand = findNamed(op.operands, name)) {
      SnippetHandle handle =
          context.pickHandle(*operand).value_or(SnippetHandle{"%" + name, defaultTypeOf(*operand)});
      operandTypes[name] = handle.type;
      append(field(handle.name));
    } else if (const AttributeInfo *attribute = findNamed(op.attributes, name)) {
      if (attribute->storage != "UnitAttr")
        append(fieldFor(bareValueOf(*attribute), ++fields));
    } else {
      append("{\n\t$0\n}");
    }
  }

  /// A value where the op's syntax says which attribute it is, and so leaves out its type.
  static std::string bareValueOf(const AttributeInfo &attribute) {
    if (!attribute.keywords.empty())
      return attribute.keywords.front();
    if (StringRef(attribute.storage).starts_with("Dense"))
      return "[1]";
    return StringRef(sampleValueOf(attribute)).split(" : ").first.str();
  }

  void writeDictionary(bool withKeyword) {
    std::vector<std::string> entries;
    for (const AttributeInfo &attribute : op.attributes)
      if (attribute.required && attribute.storage != "UnitAttr" &&
          std::ranges::count(named, attribute.name) == 0)
        entries.push_back(attribute.name + " = " + fieldFor(sampleValueOf(attribute), ++fields));
    if (!entries.empty())
      append((withKeyword ? "attributes {" : "{") + llvm::join(entries, ", ") + "}");
  }

  /// `name` is a variable, `operands` or `results`.
  std::vector<std::string> typesOf(const std::string &name) const {
    std::vector<std::string> types;
    bool isOperand = findNamed(op.operands, name) != nullptr;
    for (const ValueInfo &operand : op.operands)
      if (auto written = operandTypes.find(operand.name);
          written != operandTypes.end() && (name == operand.name || name == "operands"))
        types.push_back(written->second);
    for (const ValueInfo *result : results)
      if (!isOperand && (name == result->name || name == "results"))
        types.push_back(defaultTypeOf(*result));
    return types;
  }

  /// The types that an argument such as `$x`, `results` or `type($x)` stands for.
  std::vector<std::string> typesOf(const Format &argument) const {
    if (argument.empty())
      return {};
    const FormatElement &element = argument.front();
    return element.parts.empty() ? typesOf(element.text) : typesOf(element.parts.front());
  }

  static std::string list(const std::vector<std::string> &types) {
    return escapeSnippet(llvm::join(types, ", "));
  }

  void writeFunctionType(const std::vector<std::string> &from, const std::vector<std::string> &to) {
    append("(" + list(from) + ") -> " + (to.size() == 1 ? list(to) : "(" + list(to) + ")"));
  }

  void writeDirective(const FormatElement &element) {
    const std::string &name = element.text;
    if (name.starts_with("attr-dict")) {
      writeDictionary(name.ends_with("keyword"));
    } else if (name == "functional-type" && element.parts.size() == 2) {
      writeFunctionType(typesOf(element.parts[0]), typesOf(element.parts[1]));
    } else if (name == "type" && !element.parts.empty()) {
      append(list(typesOf(element.parts.front())));
    } else if (name == "qualified" && !element.parts.empty()) {
      writeAll(element.parts.front());
    } else if (name == "operands") {
      for (const ValueInfo &operand : op.operands) {
        if (&operand != &op.operands.front())
          append(",");
        writeVariable(operand.name);
      }
    } else if (name == "regions") {
      append("{\n\t$0\n}");
    } else if (name == "oilist") {
      if (!element.parts.empty() && holdsList(element.parts.front()))
        writeAll(element.parts.front());
    } else if (name != "prop-dict") {
      understood = false;
    }
  }

  static bool holdsList(const Format &part) {
    return std::ranges::any_of(part, [](const FormatElement &element) {
      return element.kind == Kind::Custom && element.text.ends_with("DynamicIndexList");
    });
  }

  void writeCustom(const FormatElement &element) {
    const std::string &name = element.text;
    if (name.ends_with("DynamicIndexList")) {
      append("[" + field(llvm::join(std::vector<std::string>(listLength, "32"), ", ")) + "]");
    } else if (name == "TransformMatchDims") {
      append(field("0"));
    } else if (name == "ForeachMatchSymbols") {
      writeLiteral("@'matcher' -> @'action'");
    } else if ((name == "SemiFunctionType" || name == "MultitileSizesTypes" ||
                name == "ContinuousTileSizeTypes") &&
               element.parts.size() >= 2) {
      std::vector<std::string> to = typesOf(element.parts[1]);
      if (to.empty())
        append(list(typesOf(element.parts[0])));
      else
        writeFunctionType(typesOf(element.parts[0]), to);
    } else {
      understood = false;
    }
  }

  const OpInfo &op;
  const SnippetContext &context;
  std::string text;
  unsigned fields = 0;
  bool understood = true;
  std::vector<std::string> named;
  std::vector<const ValueInfo *> results;
  /// Of the operands that are written so far.
  std::map<std::string, std::string> operandTypes;
  /// One size for each loop that is returned.
  std::size_t listLength = 1;
};

} // namespace

std::string snippetOf(const OpInfo &op, const SnippetContext &context) {
  return SnippetWriter(op, context).write();
}

std::string escapeSnippet(std::string_view text) {
  std::string escaped;
  for (char c : text) {
    if (c == '$' || c == '}' || c == '\\')
      escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string fieldFor(std::string_view value, unsigned number) {
  StringRef whole = value;
  StringRef open = whole.take_while([](char c) { return StringRef("[\"@").contains(c); });
  StringRef inner = whole.drop_front(open.size()).rtrim("]\"");
  return open.str() + "${" + std::to_string(number) + ":" + escapeSnippet(inner) + "}" +
         whole.drop_front(open.size() + inner.size()).str();
}

std::vector<const ValueInfo *> expandResults(const OpInfo &op, std::uint32_t count) {
  auto single =
      static_cast<std::uint32_t>(std::ranges::count(op.results, Arity::Single, &ValueInfo::arity));
  std::uint32_t more = std::min(std::max(count, single) - single, kMostResults);
  std::vector<const ValueInfo *> results;
  for (const ValueInfo &result : op.results)
    results.insert(results.end(), result.arity == Arity::Single ? 1 : std::exchange(more, 0),
                   &result);
  return results;
}

std::string fillSnippet(std::string_view snippet) {
  std::string filled;
  bool inField = false;
  for (StringRef rest = snippet; !rest.empty();) {
    if (rest.consume_front("${")) {
      rest = rest.split(':').second;
      inField = true;
    } else if (inField && rest.consume_front("}")) {
      inField = false;
    } else if (!rest.consume_front("$0")) {
      if (rest.size() > 1)
        rest.consume_front("\\");
      filled += rest.front();
      rest = rest.drop_front();
    }
  }
  return filled;
}

std::string defaultTypeOf(const ValueInfo &value) {
  if (!value.payloadOp.empty())
    return "!transform.op<\"" + value.payloadOp + "\">";
  if (!value.takesOps && value.takesValues)
    return "!transform.any_value";
  if (!value.takesOps && value.takesParams)
    return "!transform.param<i64>";
  return "!transform.any_op";
}

std::string sampleValueOf(const AttributeInfo &attribute) {
  StringRef storage = attribute.storage;
  StringRef summary = attribute.summary;
  std::string typed = attribute.valueType.empty() || attribute.valueType == "i64"
                          ? ""
                          : " : " + attribute.valueType;
  if (storage == "UnitAttr")
    return {};
  if (storage == "BoolAttr")
    return attribute.defaultValue == "true" ? "false" : "true";
  if (!attribute.keywords.empty())
    return "1" + typed;
  if (storage == "StringAttr")
    return "\"name\"";
  if (storage.ends_with("SymbolRefAttr"))
    return "@name";
  if (storage == "TypeAttr")
    return "f32";
  if (storage == "FloatAttr")
    return "1.0" + typed;
  if (storage == "DictionaryAttr")
    return "{}";
  if (storage == "DenseBoolArrayAttr")
    return "array<i1: true>";
  if (storage.starts_with("DenseI") && storage.ends_with("ArrayAttr"))
    return "array<i" + storage.drop_front(6).take_while(llvm::isDigit).str() + ": 1>";
  if (storage == "ArrayAttr" && summary.contains("string"))
    return "[\"name\"]";
  if (storage == "ArrayAttr")
    return summary.contains("integer") ? "[1]" : "[]";
  return "1" + typed;
}

} // namespace tlsp

#include "core/catalog/TableGenRecords.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Regex.h"
#include "llvm/TableGen/Record.h"

namespace tlsp {
namespace {

using llvm::Record;
using llvm::StringRef;

template <typename InitKind>
const InitKind *field(const Record *record, StringRef name) {
  const llvm::RecordVal *value = record ? record->getValue(name) : nullptr;
  return value ? llvm::dyn_cast_if_present<InitKind>(value->getValue()) : nullptr;
}

StringRef text(const Record *record, StringRef name) {
  const auto *value = field<llvm::StringInit>(record, name);
  return value ? value->getValue() : StringRef();
}

bool flag(const Record *record, StringRef name) {
  const auto *value = field<llvm::BitInit>(record, name);
  return value && value->getValue();
}

const Record *asRecord(const llvm::Init *init) {
  const auto *value = llvm::dyn_cast_if_present<llvm::DefInit>(init);
  return value ? value->getDef() : nullptr;
}

const Record *child(const Record *record, StringRef name) {
  return asRecord(field<llvm::DefInit>(record, name));
}

std::vector<const Record *> children(const Record *record, StringRef name) {
  std::vector<const Record *> found;
  if (const auto *list = field<llvm::ListInit>(record, name))
    for (const llvm::Init *element : *list)
      if (const Record *one = asRecord(element))
        found.push_back(one);
  return found;
}

/// The named arguments of a field such as `(ins A:$a, B:$b)`.
std::vector<std::pair<StringRef, const Record *>> arguments(const Record *record, StringRef name) {
  std::vector<std::pair<StringRef, const Record *>> found;
  if (const auto *dag = field<llvm::DagInit>(record, name))
    for (unsigned index = 0; index < dag->getNumArgs(); ++index)
      if (const Record *one = asRecord(dag->getArg(index)))
        found.emplace_back(dag->getArgNameStr(index), one);
  return found;
}

std::string oneLine(StringRef prose) {
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(prose, words);
  return llvm::join(words, " ");
}

/// Removes the indentation of the `.td` file, which Markdown would take for code.
std::string dedent(StringRef prose) {
  llvm::SmallVector<StringRef> lines;
  prose.split(lines, '\n');
  std::size_t indent = StringRef::npos;
  for (StringRef line : llvm::drop_begin(lines))
    if (indent == StringRef::npos && !line.trim().empty())
      indent = line.find_first_not_of(' ');
  for (StringRef &line : lines)
    line = line.substr(std::min(indent, line.find_first_not_of(' '))).rtrim();
  return StringRef(llvm::join(lines, "\n")).trim().str();
}

/// All the C++ conditions of a predicate, one after the other.
std::string conditions(const Record *predicate) {
  std::string all = text(predicate, "predExpr").str();
  for (const Record *part : children(predicate, "children"))
    all += conditions(part);
  return all;
}

ValueInfo readValue(StringRef name, const Record *constraint, bool inScript) {
  ValueInfo value{name.str()};
  if (constraint->isSubClassOf("Variadic"))
    value.arity = Arity::Variadic;
  else if (constraint->isSubClassOf("Optional"))
    value.arity = Arity::Optional;
  const Record *base = value.arity == Arity::Single ? nullptr : child(constraint, "baseType");
  value.summary = oneLine(text(base ? base : constraint, "summary"));
  if (!inScript)
    return value;
  std::string all = conditions(child(constraint, "predicate"));
  auto mentions = [&](StringRef word) { return StringRef(all).contains(word); };
  value.takesOps = mentions("TransformHandleTypeInterface") || mentions("AnyOpType") ||
                   mentions("OperationType");
  value.takesValues = mentions("TransformValueHandleTypeInterface") || mentions("AnyValueType");
  value.takesParams = mentions("TransformParamTypeInterface") || mentions("ParamType");
  value.payloadOp = StringRef(all).split("getOperationName() == \"").second.split('"').first;
  return value;
}

std::vector<std::string> enumKeywords(const Record *record) {
  if (const Record *wrapped = child(record, "enum"))
    record = wrapped;
  std::vector<std::string> keywords;
  for (const Record *one : children(record, "enumerants"))
    keywords.push_back(text(one, "str").str());
  return keywords;
}

AttributeInfo readAttribute(StringRef name, const Record *record) {
  AttributeInfo attribute{name.str(), oneLine(text(record, "summary"))};
  attribute.defaultValue = oneLine(text(record, "defaultValue"));
  attribute.required = !flag(record, "isOptional") && attribute.defaultValue.empty();
  StringRef storage = text(record, "storageType").trim();
  attribute.storage = record->isSubClassOf("Property") && record->getName() == "UnitProp"
                          ? "UnitAttr"
                          : storage.substr(storage.rfind(':') + 1);
  for (; record; record = child(record, "baseAttr")) {
    if (attribute.keywords.empty())
      attribute.keywords = enumKeywords(record);
    if (const Record *type = child(record, "valueType"); type && !type->isAnonymous())
      attribute.valueType = type->getName().lower();
  }
  return attribute;
}

/// The effect that `Arg<Type, "", [effects]>` gives an operand on the mapping of handles.
OperandEffect decoratedEffect(const Record *argument) {
  OperandEffect effect = OperandEffect::Unknown;
  for (const Record *decorator : children(argument, "decorators")) {
    if (!text(decorator, "resource").contains("TransformMappingResource"))
      continue;
    if (text(decorator, "effect").ends_with("Free"))
      return OperandEffect::Consumes;
    effect = OperandEffect::Reads;
  }
  return effect;
}

struct Traits {
  llvm::StringSet<> names;
  /// Whether the op declares a `getEffects` of its own, which hides that of any trait.
  bool ownEffects = false;

  void add(const Record *trait) {
    StringRef name = text(trait, "cppInterfaceName");
    names.insert(name.empty() ? text(trait, "trait") : name);
    ownEffects |=
        name == "MemoryEffectOpInterface" && trait->isSubClassOf("DeclareInterfaceMethods");
    for (StringRef list : {"traits", "baseInterfaces"})
      for (const Record *inner : children(trait, list))
        add(inner);
  }

  OperandEffect effect() const {
    if (ownEffects)
      return OperandEffect::Unknown;
    if (names.contains("FunctionalStyleTransformOpTrait"))
      return OperandEffect::Consumes;
    bool reads = names.contains("NavigationTransformOpTrait") ||
                 names.contains("ParamProducerTransformOpTrait") ||
                 names.contains("SingleOpMatcherOpTrait") ||
                 names.contains("AtMostOneOpMatcherOpTrait") ||
                 names.contains("SingleValueMatcherOpTrait");
    return reads ? OperandEffect::Reads : OperandEffect::Unknown;
  }

  OpRole role(StringRef name) const {
    if (names.contains("PatternDescriptorOpInterface"))
      return OpRole::Pattern;
    if (names.contains("ConversionPatternDescriptorOpInterface"))
      return name.contains("type_converter") ? OpRole::TypeConverter : OpRole::ConversionPattern;
    if (names.contains("TypeConverterBuilderOpInterface"))
      return OpRole::TypeConverter;
    return name.starts_with("transform.") || names.contains("TransformOpInterface")
               ? OpRole::Transform
               : OpRole::Payload;
  }
};

const Record *constraintOf(const Record *argument) {
  const Record *inner =
      argument->isSubClassOf("OpVariable") ? child(argument, "constraint") : nullptr;
  return inner ? inner : argument;
}

OpInfo readOp(const Record *record) {
  OpInfo op{(text(child(record, "opDialect"), "name") + "." + text(record, "opName")).str(),
            oneLine(text(record, "summary")), dedent(text(record, "description")),
            oneLine(text(record, "assemblyFormat"))};
  Traits traits;
  for (const Record *trait : children(record, "traits"))
    traits.add(trait);
  op.role = traits.role(op.name);
  op.appliesToEach = traits.names.contains("TransformEachOpTrait");
  op.isMatcher = traits.names.contains("MatchOpInterface");
  bool inScript = op.role != OpRole::Payload;
  for (auto [name, argument] : arguments(record, "arguments")) {
    const Record *constraint = constraintOf(argument);
    if (!constraint->isSubClassOf("TypeConstraint")) {
      op.attributes.push_back(readAttribute(name, constraint));
      continue;
    }
    ValueInfo &operand = op.operands.emplace_back(readValue(name, constraint, inScript));
    operand.effect = decoratedEffect(argument);
    if (operand.effect == OperandEffect::Unknown)
      operand.effect = traits.effect();
  }
  for (auto [name, result] : arguments(record, "results"))
    op.results.push_back(readValue(name, constraintOf(result), inScript));
  for (auto [name, region] : arguments(record, "regions"))
    op.regions.push_back(name.str());
  return op;
}

/// The cases of an attribute whose one parameter is an enumeration, which it names only in C++.
std::vector<std::string> parameterKeywords(const Record *record) {
  auto parameters = arguments(record, "parameters");
  if (parameters.size() != 1 || !parameters.front().second->isSubClassOf("EnumParameter"))
    return {};
  for (const Record *info : record->getRecords().getAllDerivedDefinitionsIfDefined("EnumInfo"))
    if ((text(info, "cppNamespace") + "::" + text(info, "className")).str() ==
        text(parameters.front().second, "cppType"))
      return enumKeywords(info);
  return {};
}

TypeInfo readType(const Record *record) {
  std::vector<std::string> keywords = enumKeywords(record);
  return {((record->isSubClassOf("TypeDef") ? "!" : "#") + text(child(record, "dialect"), "name") +
           "." + text(record, "mnemonic"))
              .str(),
          oneLine(text(record, "summary")), dedent(text(record, "description")),
          !arguments(record, "parameters").empty(),
          keywords.empty() ? parameterKeywords(record) : keywords};
}

PassOptionInfo readPassOption(const Record *record) {
  PassOptionInfo option{text(record, "argument").str(), text(record, "type").str(),
                        oneLine(text(record, "defaultValue")),
                        oneLine(text(record, "description"))};
  if (option.type == "bool")
    option.keywords = {"true", "false"};
  static const llvm::Regex kCase(R"re(clEnumValN\([^,]*,[[:space:]]*"([^"]+)")re");
  llvm::SmallVector<StringRef> match;
  for (StringRef rest = text(record, "additionalOptFlags"); kCase.match(rest, &match);
       rest = rest.substr(match[0].end() - rest.begin()))
    option.keywords.push_back(match[1].str());
  return option;
}

PassInfo readPass(const Record *record) {
  PassInfo pass{text(record, "argument").str(), oneLine(text(record, "summary")),
                dedent(text(record, "description"))};
  for (const Record *option : children(record, "options"))
    pass.options.push_back(readPassOption(option));
  return pass;
}

} // namespace

Catalog catalogOfRecords(const llvm::RecordKeeper &records) {
  Catalog found;
  for (const Record *record : records.getAllDerivedDefinitionsIfDefined("Op"))
    found.ops.push_back(readOp(record));
  for (const Record *record : records.getAllDerivedDefinitionsIfDefined("AttrOrTypeDef"))
    if (!text(record, "mnemonic").empty())
      found.types.push_back(readType(record));
  for (const Record *record : records.getAllDerivedDefinitionsIfDefined("PassBase"))
    found.passes.push_back(readPass(record));
  Catalog sorted;
  sorted.merge(std::move(found));
  return sorted;
}

} // namespace tlsp

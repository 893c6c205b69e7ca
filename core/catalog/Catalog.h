#pragma once

#include "core/ops/KnownOps.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tlsp {

enum class Arity : std::uint8_t { Single, Optional, Variadic };

/// What a transform op does to the handle that an operand names.
enum class OperandEffect : std::uint8_t {
  /// Not known, or it depends on the op's body or callee.
  Unknown,
  Reads,
  Consumes,
};

/// An operand or a result.
struct ValueInfo {
  std::string name;
  /// What its type must be, in words.
  std::string summary;
  Arity arity = Arity::Single;
  /// The kinds of handle that it can be. With none set, any type will do.
  bool takesOps = false;
  bool takesValues = false;
  bool takesParams = false;
  /// `linalg.pack` if the type must be `!transform.op<"linalg.pack">`.
  std::string payloadOp;
  OperandEffect effect = OperandEffect::Unknown;
  /// A unit attribute that turns `effect` into its opposite; mostly empty.
  std::string effectUnless;
};

struct AttributeInfo {
  std::string name;
  std::string summary;
  /// The C++ class that stores it, such as `IntegerAttr` or `UnitAttr`.
  std::string storage;
  /// The type of an integer or a float, such as `i32`; may be empty.
  std::string valueType;
  bool required = false;
  std::string defaultValue;
  /// The cases of an enumeration.
  std::vector<std::string> keywords;
};

struct OpInfo {
  std::string name;
  std::string summary;
  /// Markdown.
  std::string description;
  /// Its `assemblyFormat`; empty if its syntax is written in C++. See Syntax.h.
  std::string format;
  std::vector<ValueInfo> operands;
  std::vector<AttributeInfo> attributes;
  std::vector<ValueInfo> results;
  std::vector<std::string> regions;
  OpRole role = OpRole::Payload;
  /// Whether it applies to each payload op of its operand in turn.
  bool appliesToEach = false;
  /// Whether it may stand in a matcher.
  bool isMatcher = false;
  /// Whether this process can parse and run it. Only a job's catalog says so.
  bool registered = false;
  /// The dialect whose ops need no prefix in its regions. Only a job's catalog says so.
  std::string defaultDialect;
};

/// A type or an attribute that a dialect defines.
struct TypeInfo {
  /// With its sigil: `!transform.param` or `#gpu.thread`.
  std::string name;
  std::string summary;
  std::string description;
  bool hasParameters = false;
  /// The cases of an attribute that wraps an enumeration.
  std::vector<std::string> keywords;
};

struct PassOptionInfo {
  std::string name;
  /// As C++ spells it; empty if unknown.
  std::string type;
  std::string defaultValue;
  std::string description;
  /// The values that it takes, if they are few.
  std::vector<std::string> keywords;
};

/// A pass or a named pipeline.
struct PassInfo {
  std::string name;
  std::string summary;
  std::string description;
  std::vector<PassOptionInfo> options;
};

/// What is known of each op, type and pass, as plain data. Each list is sorted by name.
struct Catalog {
  std::vector<OpInfo> ops;
  std::vector<TypeInfo> types;
  std::vector<PassInfo> passes;
  /// Those that this process has loaded. Only a job's catalog lists them.
  std::vector<std::string> dialects;

  /// Null if there is none of that name.
  const OpInfo *findOp(std::string_view name) const;
  const TypeInfo *findType(std::string_view name) const;
  const PassInfo *findPass(std::string_view name) const;

  /// Adds the entries whose names are new, and restores the order.
  void merge(Catalog other);
};

/// What MLIR's installed `.td` files said at build time. It lacks plugins and effects that are
/// written in C++: ask a `CatalogQuery` for those.
const Catalog &builtinCatalog();

} // namespace tlsp

#pragma once

#include "core/catalog/Catalog.h"

#include <functional>
#include <optional>

namespace tlsp {

/// A handle to put into a snippet.
struct SnippetHandle {
  /// With its `%`.
  std::string name;
  std::string type;
};

struct SnippetContext {
  /// How many results the statement names already; with none, the snippet names them.
  std::optional<std::uint32_t> namedResults;
  /// The best handle for an operand, if any fits.
  std::function<std::optional<SnippetHandle>(const ValueInfo &operand)> pickHandle;
  /// A value name like this one that is free; both lack the `%`.
  std::function<std::string(const std::string &wanted)> freshName;
};

/// A whole statement of a transform op, with `${1:fields}` as TextMate and LSP write them. It
/// parses as it stands if its operands exist. Empty if the op's syntax is not known.
std::string snippetOf(const OpInfo &op, const SnippetContext &context);

/// The snippet with each field replaced by its default.
std::string fillSnippet(std::string_view snippet);

/// The most general type that the operand or result can have.
std::string defaultTypeOf(const ValueInfo &value);

/// A value of the attribute as a dictionary holds it; empty for a unit attribute.
std::string sampleValueOf(const AttributeInfo &attribute);

} // namespace tlsp

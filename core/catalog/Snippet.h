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

/// Plain text as part of a snippet.
std::string escapeSnippet(std::string_view text);
/// A field that holds the value, with its quotes and brackets left outside.
std::string fieldFor(std::string_view value, unsigned number);
/// The snippet with each field replaced by its default.
std::string fillSnippet(std::string_view snippet);

/// What each result is when a statement of the op has `count` of them.
std::vector<const ValueInfo *> expandResults(const OpInfo &op, std::uint32_t count);

/// The most general type that the operand or result can have.
std::string defaultTypeOf(const ValueInfo &value);

/// A value of the attribute as a dictionary holds it; empty for a unit attribute.
std::string sampleValueOf(const AttributeInfo &attribute);

} // namespace tlsp

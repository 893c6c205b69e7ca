#pragma once

#include "core/catalog/Catalog.h"

namespace tlsp {

struct FormatElement;
using Format = std::vector<FormatElement>;

/// One element of an op's `assemblyFormat`.
struct FormatElement {
  enum class Kind : std::uint8_t {
    /// A keyword or punctuation.
    Literal,
    /// An operand, attribute, result or region, without its `$`.
    Variable,
    /// Such as `attr-dict` or `type`. `parts` are its arguments, or the clauses of an `oilist`.
    Directive,
    /// `custom<text>(parts)`
    Custom,
    /// `parts` are what is there when the anchor is, and perhaps what is there otherwise.
    Optional,
  };
  Kind kind = Kind::Literal;
  std::string text;
  std::vector<Format> parts = {};
  bool isAnchor = false;
};

/// The op's format; empty if it has none. It stops at text that makes no sense.
Format parseFormat(const OpInfo &op);

/// The names of all variables in the elements, in order.
std::vector<std::string> variablesOf(const Format &format);

/// Whether a blank belongs between text that ends in `before` and the next piece of an op.
bool needsBlank(std::string_view before, std::string_view next);

template <typename Entry>
const Entry *findNamed(const std::vector<Entry> &entries, std::string_view name) {
  for (const Entry &entry : entries)
    if (entry.name == name)
      return &entry;
  return nullptr;
}

} // namespace tlsp

#pragma once

#include "core/catalog/Catalog.h"
#include "core/source/Range.h"

namespace tlsp {

/// How an op is written, for people: `%result = transform.loop.peel %target {attributes} : ...`.
/// Attributes read `$name`, and what may be left out reads `( ... )?`.
struct OpSyntax {
  struct Piece {
    enum class Kind : std::uint8_t { Literal, Operand, Attribute, Dictionary, Types, Region };
    Kind kind = Kind::Literal;
    /// The literal, or the name of the operand or attribute.
    std::string name;
    /// In `text`.
    Range range;
    bool optional = false;
  };
  /// Empty if the op's syntax is written in C++.
  std::string text;
  /// What follows the op's name, in order.
  std::vector<Piece> pieces;
};

OpSyntax syntaxOf(const OpInfo &op);

} // namespace tlsp

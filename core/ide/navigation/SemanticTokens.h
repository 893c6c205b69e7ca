#pragma once

#include "core/ide/FileView.h"

namespace tlsp {

struct SemanticToken {
  enum class Kind : std::uint8_t {
    /// An op handle, or a value of the payload.
    Variable,
    ValueHandle,
    Parameter,
    Symbol,
  };
  Range range;
  Kind kind = Kind::Variable;
  bool isDefinition = false;
  bool isConsumed = false;
  bool isDead = false;
};

/// The values and symbols that start within `part`, in text order.
std::vector<SemanticToken> listSemanticTokens(const FileView &view, Range part);

} // namespace tlsp

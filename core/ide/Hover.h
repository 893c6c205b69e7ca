#pragma once

#include "core/catalog/Catalog.h"
#include "core/ide/Markup.h"
#include "core/ide/Viewpoint.h"

namespace tlsp {

/// What the cursor is on. The kind says what must be fetched before `describe`.
struct HoverSubject {
  enum class Kind : std::uint8_t {
    Handle,
    TransformOp,
    PayloadValue,
    PayloadOp,
    /// A block, an alias or a symbol.
    Name,
    /// Something that the catalog may know: a type, an attribute, or an op or pass in a string.
    Term,
  };
  Kind kind = Kind::Term;
  TokenId token = 0;
  Range range;
};

std::optional<HoverSubject> hoverSubjectAt(const Names &names, Offset offset);

/// What MLIR's parser says of a subject in payload code; empty where it is not known.
struct ParsedFacts {
  /// Of a value, or of each result of a group.
  std::vector<std::string> types;
  std::string genericForm;
};

/// Empty if there is nothing to say.
Markup describe(const Viewpoint &view, const HoverSubject &subject, const Catalog &catalog,
                const ParsedFacts &parsed = {});

} // namespace tlsp

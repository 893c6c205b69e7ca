#pragma once

#include "core/catalog/Catalog.h"
#include "core/ide/FileView.h"
#include "core/ide/Markup.h"
#include "core/query/Probe.h"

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

/// The statement that MLIR's parser must read for an op or a payload value, if any.
std::optional<Probe> probeFor(const Names &names, const Catalog &catalog,
                              const HoverSubject &subject);

/// Empty if there is nothing to say. `parsed` is the answer to `probeFor`.
Markup describe(const FileView &view, const HoverSubject &subject, const Catalog &catalog,
                const ParsedStatement &parsed = {});

} // namespace tlsp

#pragma once

#include "core/catalog/Catalog.h"
#include "core/ide/FileView.h"
#include "core/ide/Markup.h"

namespace tlsp {

/// A transform op's syntax, its effects on handles, what it did in the run, and its documentation.
/// `op` is null if the catalog lacks it.
Markup describeTransformOp(const FileView &view, const Statement &statement, const OpInfo *op,
                           std::string_view genericForm);
/// The handles that point to a payload op, and its documentation. `genericForm` may be empty.
Markup describePayloadOp(const FileView &view, const Statement &statement, const OpInfo *op,
                         std::string_view genericForm);
/// The documentation alone, for an op that a script names in a string.
Markup describeOpName(const OpInfo &op);

} // namespace tlsp

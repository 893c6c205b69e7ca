#pragma once

#include "core/lifetime/PayloadModel.h"

namespace tlsp::lifetime {

/// Whether the two are likely to share an op.
bool mayShare(const PayloadModel &model, const AbstractOp *a, const AbstractOp *b);

/// Whether an op of `outer` is likely to lie between the `Found` ops and the scope that they were
/// found in.
bool mayEnclose(const PayloadModel &model, const AbstractOp *outer, const AbstractOp *found);

} // namespace tlsp::lifetime

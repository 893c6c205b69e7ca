#pragma once

#include "core/lifetime/PayloadModel.h"

namespace tlsp::lifetime {

/// Whether `op` was split from a list, and is likely to lie in `outer`, which is that list or
/// another of its parts. A match lists inner ops first, and a nest outer ones.
bool isListedAround(const AbstractOp *outer, const AbstractOp *op);

/// Whether the two are likely to share an op.
bool mayShare(const PayloadModel &model, const AbstractOp *a, const AbstractOp *b);

/// Whether an op of `outer` is likely to lie between the `Found` ops and the scope that they were
/// found in.
bool mayEnclose(const PayloadModel &model, const AbstractOp *outer, const AbstractOp *found);

} // namespace tlsp::lifetime

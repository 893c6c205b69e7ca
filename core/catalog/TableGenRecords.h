#pragma once

#include "core/catalog/Catalog.h"

namespace llvm {
class RecordKeeper;
} // namespace llvm

namespace tlsp {

/// The ops, types, attributes and passes among parsed records. A field that is missing or has
/// another type reads as empty, since the records may be written for another version of MLIR.
Catalog catalogOfRecords(const llvm::RecordKeeper &records);

} // namespace tlsp

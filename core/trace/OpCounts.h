#pragma once

#include "core/trace/Trace.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringRef.h"

namespace tlsp {

/// Counts ops by name. The names must outlive it, as those that MLIR has interned do.
class OpCounts {
public:
  void add(llvm::StringRef name) { ++counts[name]; }
  void add(const OpCounts &other);
  void add(const std::vector<NameCount> &list, int sign = 1);
  /// Those above 0, most frequent first.
  std::vector<NameCount> sorted() const;

private:
  llvm::SmallDenseMap<llvm::StringRef, std::int64_t, 4> counts;
};

} // namespace tlsp

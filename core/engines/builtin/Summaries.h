#pragma once

#include "core/engines/builtin/PayloadTable.h"
#include "core/ir/SourceIndex.h"

namespace tlsp {

/// Counts ops by name.
class NameTally {
public:
  void add(mlir::OperationName name) { ++counts[name]; }
  void add(const NameTally &other);
  bool empty() const { return counts.empty(); }
  /// Most frequent first.
  std::vector<NameCount> sorted() const;

private:
  llvm::SmallDenseMap<mlir::OperationName, std::uint32_t, 4> counts;
};

/// Fills in what a handle holds, describing at most `mostItems` of it. All of it must be alive.
void summarise(Association &association, const Payload &payload, const PayloadTable &table,
               const SourceIndex &source, std::size_t mostItems);

} // namespace tlsp

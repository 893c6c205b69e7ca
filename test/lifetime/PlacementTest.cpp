#include "core/lifetime/Placement.h"

#include "core/ir/Context.h"

#include "mlir/IR/OpDefinition.h"

#include "llvm/ADT/StringExtras.h"

#include <gtest/gtest.h>

namespace tlsp::lifetime {
namespace {

mlir::MLIRContext &context() {
  static mlir::MLIRContext *const kContext = llvm::cantFail(createContext({}));
  return *kContext;
}

TEST(Placement, EveryUpstreamOpWithResultsHasAnEntry) {
  unsigned checked = 0;
  for (const mlir::RegisteredOperationName op : context().getRegisteredOperations()) {
    if (op.getDialectNamespace() != "transform" || op.hasTrait<mlir::OpTrait::ZeroResults>())
      continue;
    ++checked;
    EXPECT_TRUE(hasResultModel(op.getStringRef()))
        << op.getStringRef().str() << " needs an entry in core/lifetime/Placement.cpp";
  }
  EXPECT_GT(checked, 90U);
}

TEST(Placement, EveryEntryNamesRegisteredOpsAndFitsTheirResults) {
  constexpr unsigned kMostResults = 4;
  for (const std::string &name : modelledOps()) {
    const auto op = mlir::RegisteredOperationName::lookup(name, &context());
    if (!op) {
      ADD_FAILURE() << name << " is not registered";
      continue;
    }
    for (unsigned results = 1; results <= kMostResults; ++results) {
      for (const Placement &placement : resultPlacements(name, results)) {
        EXPECT_TRUE(results == 1 || placement.variadic || !op->hasTrait<mlir::OpTrait::OneResult>())
            << name;
        const llvm::StringRef names = placement.names;
        if (names.empty() || names == Placement::kKept || names == Placement::kLinalg)
          continue;
        for (const llvm::StringRef made : llvm::split(names, ' '))
          EXPECT_TRUE(mlir::RegisteredOperationName::lookup(made, &context()))
              << name << " is said to make " << made.str();
      }
    }
  }
}

} // namespace
} // namespace tlsp::lifetime

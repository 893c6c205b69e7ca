#include "core/engines/builtin/OpMemory.h"

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

#include <gtest/gtest.h>

namespace tlsp::test {
namespace {

/// It fails if a new MLIR lays an op's results out in another way, or no longer calls `free`.
TEST(OpMemory, NoNewOpGetsTheAddressOfOneThatIsHeld) {
  mlir::MLIRContext context(mlir::MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  mlir::Builder builder(&context);
  for (unsigned results : {0, 1, 2, 9}) {
    mlir::OperationState state(builder.getUnknownLoc(), "acme.op");
    state.types.assign(results, builder.getIndexType());
    mlir::Operation *erased = mlir::Operation::create(state);
    void *memory = holdMemory(erased);
    erased->erase();
    mlir::Operation *twin = mlir::Operation::create(state);
    EXPECT_NE(twin, erased) << results;
    twin->erase();
    releaseMemory(memory);
  }
}

} // namespace
} // namespace tlsp::test

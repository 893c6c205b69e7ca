#include "test/sanitize/ReportLog.h"
#include "test/support/Analyse.h"
#include "test/support/Paths.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassRegistry.h"

#include <gmock/gmock.h>

namespace tlsp::test {
namespace {

using testing::HasSubstr;

struct FaultyPass : mlir::PassWrapper<FaultyPass, mlir::OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(FaultyPass)

  FaultyPass(llvm::StringRef name, void (*fault)()) : name(name), fault(fault) {}
  llvm::StringRef getArgument() const override { return name; }
  void runOnOperation() override { fault(); }

  llvm::StringRef name;
  void (*fault)();
};

volatile int number = 1;

void overflowHeap() { number = std::make_unique<int[]>(1)[number]; }
void overflowInteger() { number = number + std::numeric_limits<int>::max(); }

/// Before any test, since jobs know the passes of the moment at which the job runner starts.
[[maybe_unused]] const bool kRegistered = [] {
  mlir::registerPass([] { return std::make_unique<FaultyPass>("overflow-heap", overflowHeap); });
  mlir::registerPass([] { return std::make_unique<FaultyPass>("overflow-int", overflowInteger); });
  return true;
}();

void runPass(const std::string &name) {
  analyse(script("%f = transform.structured.match ops{[\"func.func\"]} in %root : (!op) -> !op\n"
                 "%g = transform.apply_registered_pass \"" +
                 name + "\" to %f : (!op) -> !op"));
}

TEST(Reports, ComeFromAddressSanitizerInAJob) {
  runPass("overflow-heap");
  EXPECT_THAT(takeReports(), HasSubstr("heap-buffer-overflow"));
}

TEST(Reports, ComeFromUndefinedBehaviourInAJob) {
  runPass("overflow-int");
  EXPECT_THAT(takeReports(), HasSubstr("signed integer overflow"));
}

TEST(Reports, ComeFromAProgramThatATestRuns) {
  std::string command = "ASAN_OPTIONS=atexit=1 '" + builtPath("bin/transform-lsp").string() +
                        "' --version >/dev/null 2>&1";
  ASSERT_EQ(std::system(command.c_str()), 0); // NOLINT(bugprone-command-processor)
  EXPECT_THAT(takeReports(), HasSubstr("AddressSanitizer exit stats"));
}

/// It asserts nothing, and CTest requires that it fails.
TEST(Unnoticed, ReportInAJob) { runPass("overflow-heap"); }

} // namespace
} // namespace tlsp::test

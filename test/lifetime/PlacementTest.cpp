#include "core/ops/KnownOps.h"

#include "core/ir/Context.h"
#include "test/support/Paths.h"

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
    const KnownOp &known = knownOp(op.getStringRef());
    EXPECT_TRUE(known.followed || known.results[0].where != Placement::Where::NoResult)
        << op.getStringRef().str() << " needs an entry in core/ops/KnownOps.cpp";
  }
  EXPECT_GT(checked, 90U);
}

TEST(Placement, EveryEntryNamesRegisteredOpsAndFitsTheirResults) {
  constexpr unsigned kMostResults = 4;
  for (const KnownOp &known : knownOps()) {
    const std::string name = "transform." + std::string(known.name);
    EXPECT_EQ(&knownOp(name), &known) << name << " has two rows";
    const auto op = mlir::RegisteredOperationName::lookup(name, &context());
    if (!op) {
      ADD_FAILURE() << name << " is not registered";
      continue;
    }
    for (std::string_view attribute : {known.numThreads, known.tileSizes, known.vectorSizes})
      EXPECT_TRUE(attribute.empty() ||
                  llvm::is_contained(op->getAttributeNames(), llvm::StringRef(attribute)))
          << name << " has no attribute " << attribute;
    for (unsigned results = 1; results <= kMostResults; ++results) {
      for (const Placement &placement : known.placeResults(results)) {
        EXPECT_TRUE(results == 1 || placement.variadic || !op->hasTrait<mlir::OpTrait::OneResult>())
            << name;
        for (const llvm::StringRef other : {placement.wrapper, placement.producers})
          EXPECT_TRUE(other.empty() || mlir::RegisteredOperationName::lookup(other, &context()))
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

TEST(Placement, EveryEntryThatMakesOpsIsComparedWithMlirOpt) {
  using enum Placement::Where;
  std::string cases;
  for (const auto &file :
       std::filesystem::directory_iterator(test::sourcePath("test/differential/placements")))
    cases += test::readFile(file.path());
  for (const KnownOp &known : knownOps()) {
    if (llvm::is_contained({NoResult, Same, Found, Producer, Unrelated}, known.results[0].where))
      continue;
    EXPECT_NE(cases.find("transform." + std::string(known.name) + " "), std::string::npos)
        << known.name << " needs a case in test/differential/placements";
  }
}

} // namespace
} // namespace tlsp::lifetime

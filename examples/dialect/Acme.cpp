#include "Acme.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Pass/Pass.h"
#include "llvm/ADT/TypeSwitch.h"

#include "AcmeDialect.h.inc"
#define GET_TYPEDEF_CLASSES
#include "AcmeTypes.h.inc"
#define GET_OP_CLASSES
#include "AcmeOps.h.inc"
#define GET_OP_CLASSES
#include "AcmeTransformOps.h.inc"

#include "AcmeDialect.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "AcmeTypes.cpp.inc"
#define GET_OP_CLASSES
#include "AcmeOps.cpp.inc"
#define GET_OP_CLASSES
#include "AcmeTransformOps.cpp.inc"

namespace acme {

namespace transform = mlir::transform;

void AcmeDialect::initialize() {
  addTypes<TransactionType>();
  addOperations<CopyStartOp, WaitOp>();
}

mlir::DiagnosedSilenceableFailure MakeAsyncOp::applyToOne(transform::TransformRewriter &rewriter,
                                                          mlir::memref::CopyOp copy,
                                                          transform::ApplyToEachResultList &results,
                                                          transform::TransformState &) {
  auto start = CopyStartOp::create(rewriter, copy.getLoc(), TransactionType::get(getContext()),
                                   copy.getSource(), copy.getTarget());
  results.push_back(start);
  results.push_back(WaitOp::create(rewriter, copy.getLoc(), start));
  rewriter.eraseOp(copy);
  return mlir::DiagnosedSilenceableFailure::success();
}

namespace {

struct TransformExtension : transform::TransformDialectExtension<TransformExtension> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(TransformExtension)

  void init() {
    declareGeneratedDialect<AcmeDialect>();
    registerTransformOps<MakeAsyncOp>();
  }
};

struct DelayWaits : mlir::PassWrapper<DelayWaits, mlir::OperationPass<mlir::func::FuncOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(DelayWaits)

  llvm::StringRef getArgument() const override { return "acme-delay-waits"; }
  llvm::StringRef getDescription() const override {
    return "Moves each wait past the ops after it that do not touch memory";
  }

  void runOnOperation() override {
    llvm::SmallVector<WaitOp> waits;
    getOperation().walk([&](WaitOp wait) { waits.push_back(wait); });
    for (WaitOp wait : waits)
      while (!wait->getNextNode()->hasTrait<mlir::OpTrait::IsTerminator>() &&
             mlir::isMemoryEffectFree(wait->getNextNode()))
        wait->moveAfter(wait->getNextNode());
  }
};

} // namespace

void registerDialect(mlir::DialectRegistry &registry) {
  registry.insert<AcmeDialect>();
  registry.addExtensions<TransformExtension>();
}

void registerPasses() { mlir::PassRegistration<DelayWaits>(); }

} // namespace acme

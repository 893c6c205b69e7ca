#include "core/execute/lower/Lowering.h"

#include "core/execute/lower/Checks.h"
#include "core/execute/lower/Expansions.h"
#include "core/execute/lower/FirstError.h"
#include "core/execute/lower/Retyping.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

namespace tlsp::execute {
namespace {

constexpr llvm::StringLiteral kFromTosa =
    "func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,tosa-to-scf)";
constexpr llvm::StringLiteral kBufferize =
    "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops "
    "function-boundary-type-conversion=identity-layout-map}";
/// Bufferization leaves copies of a slice onto itself, and a new buffer in each round of a loop.
constexpr llvm::StringLiteral kTidyBuffers =
    "canonicalize,cse,canonicalize,func.func(buffer-loop-hoisting)";
constexpr llvm::StringLiteral kToLoops =
    "expand-realloc,convert-bufferization-to-memref,scf-forall-to-for,convert-linalg-to-loops,"
    "lower-affine";
constexpr llvm::StringLiteral kLowerVectors =
    "func.func(lower-vector-multi-reduction,lower-vector-mask),convert-vector-to-scf";
constexpr llvm::StringLiteral kToLlvm =
    "memref-expand,expand-strided-metadata,lower-affine,convert-complex-to-standard,"
    "convert-math-to-funcs,convert-scf-to-cf,arith-expand,convert-vector-to-llvm,"
    "convert-math-to-llvm,convert-math-to-libm,convert-vector-to-llvm,convert-to-llvm,"
    "reconcile-unrealized-casts";
/// Marks the payload's own `memref.alloca` ops while vectors are lowered.
constexpr llvm::StringLiteral kOwnAlloca = "tlsp.own";

/// Whether a scalar access and a vector access would see other bits of this buffer.
bool packsBits(mlir::Operation *op) {
  auto isSubByte = [](mlir::Type type) {
    auto shaped = llvm::dyn_cast<mlir::ShapedType>(type);
    return shaped && !llvm::isa<mlir::VectorType>(type) && shaped.getElementType().isIntOrFloat() &&
           shaped.getElementTypeBitWidth() % 8 != 0;
  };
  return llvm::isa<mlir::vector::VectorDialect>(op->getDialect()) &&
         llvm::any_of(op->getOperandTypes(), isSubByte);
}

/// The first op for which `holds` does. A cast is named only if no other op explains it.
std::string findOp(mlir::ModuleOp module, llvm::function_ref<bool(mlir::Operation *)> holds) {
  mlir::Operation *found = nullptr;
  module.getBody()->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    if (holds(op) && (!found || llvm::isa<mlir::UnrealizedConversionCastOp>(found)))
      found = op;
  });
  return found ? found->getName().getStringRef().str() : "";
}

class Lowering {
public:
  Lowering(mlir::ModuleOp module, Role role) : module(module), role(role) {}

  mlir::LogicalResult run() {
    retypeForHost(module);
    return mlir::failure(mlir::failed(bufferize()) || mlir::failed(lowerToLoops()) ||
                         mlir::failed(lowerVectors()) || mlir::failed(runPasses(kToLlvm)));
  }

private:
  bool checksInputs() const { return role == Role::Reference || role == Role::WideReference; }

  mlir::LogicalResult bufferize() {
    if (holds("tosa") && mlir::failed(runPasses(kFromTosa)))
      return mlir::failure();
    if (checksInputs())
      checkTensorShapes(module);
    expandAggregates(module);
    if (role == Role::WideReference)
      widenFloats(module);
    if (!holdsTensors())
      return mlir::success();
    if (mlir::failed(runPasses("convert-elementwise-to-linalg")))
      return mlir::failure();
    if (role == Role::Timed)
      return runPasses((kBufferize + "," + kTidyBuffers).str());
    isolateIterations(module);
    sinkParallelLoops(module);
    return runPasses(kBufferize);
  }

  mlir::LogicalResult lowerToLoops() {
    if (checksInputs())
      checkBufferShapes(module);
    expandCopies(module);
    if (mlir::failed(runPasses(kToLoops)))
      return mlir::failure();
    if (checksInputs())
      checkArithmetic(module);
    if (role != Role::Timed) {
      checkTransfers(module);
      checkLoadsAndStores(module);
    }
    return lowerChecks(module);
  }

  bool holds(llvm::StringRef dialect) {
    return !findOp(module, [&](mlir::Operation *op) {
              return op->getName().getDialectNamespace() == dialect;
            }).empty();
  }

  bool holdsTensors() {
    auto hasTensor = [](mlir::TypeRange types) {
      return llvm::any_of(types, llvm::IsaPred<mlir::TensorType>);
    };
    return !findOp(module, [&](mlir::Operation *op) {
              auto function = llvm::dyn_cast<mlir::FunctionOpInterface>(op);
              return function ? hasTensor(function.getArgumentTypes())
                              : hasTensor(op->getResultTypes());
            }).empty();
  }

  /// Passes may crash on what does not verify, so that is checked first.
  mlir::LogicalResult runPasses(llvm::StringRef pipeline) {
    mlir::PassManager passes(module.getContext());
    passes.enableVerifier(false);
    return mlir::failure(mlir::failed(mlir::verify(module)) ||
                         mlir::failed(mlir::parsePassPipeline(pipeline, passes)) ||
                         mlir::failed(passes.run(module)));
  }

  /// That makes buffers on the stack, which in a loop would grow it with each round.
  mlir::LogicalResult lowerVectors() {
    if (!holds("vector"))
      return mlir::success();
    mlir::UnitAttr mark = mlir::UnitAttr::get(module.getContext());
    module.walk([&](mlir::memref::AllocaOp buffer) { buffer->setAttr(kOwnAlloca, mark); });
    // Unrolled transfers keep a tile in registers, and take longer to compile.
    if (mlir::failed(runPasses(kLowerVectors.str() + (role == Role::Timed ? "{full-unroll}" : ""))))
      return mlir::failure();
    module.walk([](mlir::memref::AllocaOp buffer) {
      mlir::Block &entry = buffer->getParentOfType<mlir::FunctionOpInterface>().front();
      if (!buffer->removeAttr(kOwnAlloca) && buffer->getNumOperands() == 0)
        buffer->moveBefore(&entry, entry.begin());
    });
    return mlir::success();
  }

  mlir::ModuleOp module;
  Role role;
};

} // namespace

llvm::Expected<mlir::OwningOpRef<mlir::ModuleOp>> lowerToLlvm(mlir::MLIRContext &context,
                                                              llvm::StringRef text, Role role) {
  FirstError error(context);
  auto module = mlir::parseSourceString<mlir::ModuleOp>(text, &context);
  if (std::string name = module ? findOp(*module, packsBits) : ""; !name.empty())
    return llvm::createStringError("it holds " + name + " on elements of less than a byte, " +
                                   "which MLIR lays out differently for vectors and scalars");
  if (!module || mlir::failed(Lowering(*module, role).run()))
    return llvm::createStringError("it cannot be lowered: " + error.message());
  std::string left = findOp(*module, [](mlir::Operation *op) {
    return !llvm::isa<mlir::LLVM::LLVMDialect>(op->getDialect());
  });
  if (!left.empty())
    return llvm::createStringError("its " + left + " cannot be lowered");
  return module;
}

} // namespace tlsp::execute

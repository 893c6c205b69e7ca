#include "core/execute/lower/Compile.h"

#include "core/execute/lower/Entry.h"
#include "core/execute/lower/FirstError.h"
#include "core/execute/lower/Lowering.h"
#include "core/execute/run/Runtime.h"

#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

namespace tlsp::execute {
namespace {

llvm::Expected<std::unique_ptr<llvm::TargetMachine>> createHostMachine(unsigned level) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::InitializeNativeTargetAsmParser();
  auto host = llvm::orc::JITTargetMachineBuilder::detectHost();
  if (!host)
    return host.takeError();
  host->setCodeGenOptLevel(static_cast<llvm::CodeGenOptLevel>(level));
  // Or the next function would run in the place of `llvm.unreachable`.
  host->getOptions().TrapUnreachable = true;
  return host->createTargetMachine();
}

llvm::Error closeModule(llvm::Module &module) {
  for (llvm::GlobalObject &symbol : module.global_objects()) {
    auto *function = llvm::dyn_cast<llvm::Function>(&symbol);
    if (!symbol.isDeclaration() && symbol.getName() != kEntrySymbol)
      symbol.setLinkage(llvm::GlobalValue::InternalLinkage);
    else if (symbol.isDeclaration() && !symbol.use_empty() &&
             !(function && function->isIntrinsic()) && !findRuntimeSymbol(symbol.getName()))
      return llvm::createStringError(
          (function ? "it calls the external function @" : "it uses the external global @") +
          symbol.getName());
  }
  return llvm::Error::success();
}

/// Buffers lie against a guard page, whatever alignment the code assumes of them.
void dropAlignments(llvm::Function &function) {
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (auto *load = llvm::dyn_cast<llvm::LoadInst>(&instruction); load && !load->isAtomic())
      load->setAlignment(llvm::Align());
    if (auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction); store && !store->isAtomic())
      store->setAlignment(llvm::Align());
    if (llvm::isa<llvm::AssumeInst>(instruction))
      instruction.eraseFromParent();
  }
}

/// Lets a read before any write see what the heap is filled with, on the stack too. LLVM would take
/// it for undefined.
void exposeFreshMemory(llvm::Function &function) {
  if (function.getName() == "malloc" || function.getName() == "aligned_alloc") {
    function.addFnAttr(llvm::Attribute::NoBuiltin);
    function.setReturnDoesNotAlias();
  }
  llvm::Module &module = *function.getParent();
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto *buffer = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (!buffer)
      continue;
    llvm::IRBuilder<> builder(buffer->getNextNode());
    llvm::Value *bytes = builder.CreateMul(
        builder.CreateZExtOrTrunc(buffer->getArraySize(), builder.getInt64Ty()),
        builder.getInt64(module.getDataLayout().getTypeAllocSize(buffer->getAllocatedType())));
    llvm::Value *byte = builder.CreateLoad(
        builder.getInt8Ty(), module.getOrInsertGlobal(kFreshByteSymbol, builder.getInt8Ty()));
    builder.CreateMemSet(buffer, byte, bytes, buffer->getAlign());
  }
}

llvm::Expected<CompiledFunction> tryToCompile(mlir::MLIRContext &context,
                                              const CompileQuery &query) {
  auto lowered = lowerToLlvm(context, query.text, query.role);
  if (!lowered)
    return lowered.takeError();
  llvm::Expected<CompiledFunction> compiled = addEntry(**lowered, query.name);
  if (!compiled)
    return compiled;
  unsigned level = query.role == Role::Timed ? 3 : query.optimise ? 2 : 0;
  auto machine = createHostMachine(level);
  if (!machine)
    return machine.takeError();

  mlir::registerBuiltinDialectTranslation(context);
  mlir::registerLLVMDialectTranslation(context);
  FirstError error(context);
  llvm::LLVMContext llvmContext;
  std::unique_ptr<llvm::Module> module = mlir::translateModuleToLLVMIR(**lowered, llvmContext);
  if (!module)
    return llvm::createStringError("it cannot be translated to LLVM IR: " + error.message());
  module->setDataLayout((*machine)->createDataLayout());
  module->setTargetTriple((*machine)->getTargetTriple());
  if (llvm::Error external = closeModule(*module))
    return external;
  for (llvm::Function &function : *module) {
    // Or a large buffer on the stack could reach past the guard.
    function.addFnAttr("probe-stack", "inline-asm");
    dropAlignments(function);
    if (query.role != Role::Timed)
      exposeFreshMemory(function);
  }
  if (level > 0)
    if (llvm::Error failure =
            mlir::makeOptimizingTransformer(level, 0, machine->get())(module.get()))
      return failure;

  auto object = llvm::orc::SimpleCompiler(**machine)(*module);
  if (!object)
    return object.takeError();
  compiled->object = (*object)->getBuffer().str();
  return compiled;
}

} // namespace

CompiledFunction compile(mlir::MLIRContext &context, const CompileQuery &query) {
  llvm::Expected<CompiledFunction> compiled = tryToCompile(context, query);
  return compiled ? std::move(*compiled) : CompiledFunction{llvm::toString(compiled.takeError())};
}

} // namespace tlsp::execute

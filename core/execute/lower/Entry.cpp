#include "core/execute/lower/Entry.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace tlsp::execute {
namespace {

namespace LLVM = mlir::LLVM;

/// Moves values between their LLVM types and an array of words, one scalar a word.
class Words {
public:
  Words(mlir::ImplicitLocOpBuilder &builder, mlir::Value array) : builder(builder), array(array) {}

  mlir::Value load(mlir::Type type) {
    if (std::optional<llvm::SmallVector<mlir::Type>> fields = fieldsOf(type)) {
      mlir::Value whole = LLVM::PoisonOp::create(builder, type);
      for (auto [position, field] : llvm::enumerate(*fields))
        whole = LLVM::InsertValueOp::create(builder, whole, load(field),
                                            llvm::ArrayRef(static_cast<std::int64_t>(position)));
      return whole;
    }
    auto vector = llvm::dyn_cast<mlir::VectorType>(type);
    if (!vector || widthOf(vector) == 64)
      return LLVM::LoadOp::create(builder, type, next(type), kAlignment);
    mlir::Value wide = LLVM::LoadOp::create(builder, withWidth(vector, 64), next(type), kAlignment);
    return LLVM::BitcastOp::create(
        builder, type, LLVM::TruncOp::create(builder, withWidth(vector, widthOf(vector)), wide));
  }

  void store(mlir::Value value) {
    mlir::Type type = value.getType();
    if (std::optional<llvm::SmallVector<mlir::Type>> fields = fieldsOf(type)) {
      for (std::int64_t position : llvm::seq<std::int64_t>(fields->size()))
        store(LLVM::ExtractValueOp::create(builder, value, llvm::ArrayRef(position)));
      return;
    }
    if (auto vector = llvm::dyn_cast<mlir::VectorType>(type); vector && widthOf(vector) < 64)
      value = LLVM::ZExtOp::create(
          builder, withWidth(vector, 64),
          LLVM::BitcastOp::create(builder, withWidth(vector, widthOf(vector)), value));
    LLVM::StoreOp::create(builder, value, next(type), kAlignment);
  }

  /// As in `CompiledFunction`, with a `?` for a scalar that no word holds.
  std::string letters;

private:
  static constexpr unsigned kAlignment = 8;

  static std::optional<llvm::SmallVector<mlir::Type>> fieldsOf(mlir::Type type) {
    if (auto fields = llvm::dyn_cast<LLVM::LLVMStructType>(type))
      return llvm::to_vector(fields.getBody());
    if (auto elements = llvm::dyn_cast<LLVM::LLVMArrayType>(type))
      return llvm::SmallVector<mlir::Type>(elements.getNumElements(), elements.getElementType());
    return std::nullopt;
  }

  static unsigned widthOf(mlir::Type type) {
    mlir::Type scalar = mlir::getElementTypeOrSelf(type);
    return scalar.isIntOrFloat() ? scalar.getIntOrFloatBitWidth() : 64;
  }

  mlir::Type withWidth(mlir::VectorType vector, unsigned bits) {
    return vector.clone(builder.getIntegerType(bits));
  }

  /// The address of the words for a scalar or a vector.
  mlir::Value next(mlir::Type type) {
    auto position = static_cast<std::int32_t>(letters.size());
    auto vector = llvm::dyn_cast<mlir::VectorType>(type);
    char letter = llvm::isa<LLVM::LLVMPointerType>(type) ? kPointerWord : kScalarWord;
    letters.append(vector ? vector.getNumElements() : 1, widthOf(type) > 64 ? '?' : letter);
    return LLVM::GEPOp::create(builder, array.getType(), builder.getI64Type(), array,
                               llvm::ArrayRef<LLVM::GEPArg>{position});
  }

  mlir::ImplicitLocOpBuilder &builder;
  mlir::Value array;
};

} // namespace

llvm::Expected<CompiledFunction> addEntry(mlir::ModuleOp module, llvm::StringRef function) {
  auto callee = module.lookupSymbol<LLVM::LLVMFuncOp>(function);
  if (!callee || module.lookupSymbol(kEntrySymbol))
    return llvm::createStringError("lowering it leaves no function to call");
  auto builder = mlir::ImplicitLocOpBuilder::atBlockEnd(module.getLoc(), module.getBody());
  mlir::Type pointer = builder.getType<LLVM::LLVMPointerType>();
  auto entry = LLVM::LLVMFuncOp::create(
      builder, kEntrySymbol,
      LLVM::LLVMFunctionType::get(builder.getType<LLVM::LLVMVoidType>(), {pointer, pointer}));
  builder.setInsertionPointToStart(entry.addEntryBlock(builder));

  Words arguments(builder, entry.getArgument(0));
  Words results(builder, entry.getArgument(1));
  auto operands = llvm::map_to_vector(callee.getArgumentTypes(),
                                      [&](mlir::Type type) { return arguments.load(type); });
  if (mlir::Value result = LLVM::CallOp::create(builder, callee, operands).getResult())
    results.store(result);
  LLVM::ReturnOp::create(builder, mlir::ValueRange());
  return CompiledFunction{.argumentWords = arguments.letters, .resultWords = results.letters};
}

} // namespace tlsp::execute

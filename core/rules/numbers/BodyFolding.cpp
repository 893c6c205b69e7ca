#include "core/rules/numbers/BodyFolding.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/Matchers.h"

namespace tlsp {

namespace {

class BodyFolder {
public:
  explicit BodyFolder(int sample) : sample(sample) {}

  void set(mlir::Value value, mlir::Attribute constant) { known[value] = constant; }

  /// Nothing unless all are numbers.
  std::optional<Constants> valuesOf(mlir::ValueRange values) const {
    Constants constants;
    for (mlir::Value value : values) {
      mlir::Attribute constant = known.lookup(value);
      if (!constant && !mlir::matchPattern(value, mlir::m_Constant(&constant)))
        constant = constantOf(value.getType(), sample);
      if (!llvm::isa_and_present<mlir::IntegerAttr, mlir::FloatAttr>(constant))
        return std::nullopt;
      constants.push_back(constant);
    }
    return constants;
  }

  bool fold(mlir::Operation &op) {
    if (op.getNumRegions() != 0 || op.getNumResults() != 1 || !mlir::isMemoryEffectFree(&op))
      return false;
    // Folding may change an op in place, as it does to a cast of a cast.
    mlir::OwningOpRef<mlir::Operation *> copy = op.clone();
    llvm::SmallVector<mlir::OpFoldResult> results;
    for (unsigned attempt = 0; attempt < 2 && results.empty(); ++attempt) {
      std::optional<Constants> operands = valuesOf(copy.get()->getOperands());
      if (!operands || failed(copy.get()->fold(*operands, results)))
        return false;
    }
    if (results.empty())
      return false;
    if (auto constant = llvm::dyn_cast<mlir::Attribute>(results.front())) {
      set(op.getResult(0), constant);
      return true;
    }
    std::optional<Constants> same = valuesOf(llvm::cast<mlir::Value>(results.front()));
    if (same)
      set(op.getResult(0), same->front());
    return same.has_value();
  }

private:
  int sample;
  llvm::DenseMap<mlir::Value, mlir::Attribute> known;
};

} // namespace

mlir::Attribute constantOf(mlir::Type type, int number) {
  if (llvm::isa<mlir::FloatType>(type) && type.getIntOrFloatBitWidth() >= 16)
    return mlir::FloatAttr::get(type, number);
  if (type.isInteger(1))
    return mlir::BoolAttr::get(type.getContext(), number > 0);
  if (type.isIndex() || (type.isInteger() && type.getIntOrFloatBitWidth() >= 4))
    return mlir::IntegerAttr::get(type, number);
  return nullptr;
}

std::optional<Constants> foldBody(mlir::Block &body, llvm::ArrayRef<mlir::Attribute> arguments,
                                  llvm::ArrayRef<std::int64_t> iteration, int sample) {
  BodyFolder folder(sample);
  for (auto [argument, constant] : llvm::zip(body.getArguments(), arguments))
    folder.set(argument, constant);
  for (mlir::Operation &op : body.without_terminator()) {
    auto index = llvm::dyn_cast<mlir::linalg::IndexOp>(op);
    if (index && index.getDim() < iteration.size())
      folder.set(index, mlir::IntegerAttr::get(index.getType(), iteration[index.getDim()]));
    else if (index || !folder.fold(op))
      return std::nullopt;
  }
  return folder.valuesOf(body.back().getOperands());
}

} // namespace tlsp

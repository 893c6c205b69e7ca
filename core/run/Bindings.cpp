#include "core/run/Bindings.h"

#include "mlir/IR/Builders.h"

namespace tlsp {

mlir::RaggedArray<mlir::transform::MappedValue> bindTrailingArguments(const Program &program,
                                                                      mlir::Operation *root) {
  mlir::RaggedArray<mlir::transform::MappedValue> bound;
  for (const Binding &binding : program.inputs.settings.bindings) {
    llvm::SmallVector<mlir::transform::MappedValue> values;
    for (std::int64_t integer : binding.integers)
      values.push_back(mlir::Attribute(mlir::Builder(&program.context).getI64IntegerAttr(integer)));
    if (binding.kind != Binding::Kind::Integers) {
      root->walk([&](mlir::Operation *op) {
        if (op->getName().getStringRef() != binding.opName)
          return;
        if (binding.kind == Binding::Kind::Ops)
          values.push_back(op);
        else
          for (mlir::Value result : op->getResults())
            values.push_back(result);
      });
    }
    bound.push_back(values);
  }
  return bound;
}

} // namespace tlsp

#pragma once

#include "core/engines/builtin/FunctionPrinter.h"
#include "core/ir/Program.h"

namespace tlsp {

/// Prints the payload as it is now, and leaves it as it is. For an editor it prints only the
/// functions that have changed since the last time.
class PayloadPrinter {
public:
  PayloadPrinter(const Program &program, const PayloadTable &table)
      : program(program), table(table), printer(program.source, table) {}

  RenderedPayload print(RenderStyle style);

private:
  struct Printed {
    llvm::hash_code fingerprint = 0;
    RenderedPayload rendered;
  };

  RenderedPayload printWithoutScript(RenderStyle style);
  const RenderedPayload &printFunction(mlir::Operation *function);

  const Program &program;
  const PayloadTable &table;
  FunctionPrinter printer;
  std::map<mlir::Operation *, Printed> functions;
};

} // namespace tlsp

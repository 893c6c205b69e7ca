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
  /// For the first time, call it before any step. A process is asked for one style only.
  const RenderedPayload &printOriginal(RenderStyle style);
  /// For an editor, so that forks of this process find the work done.
  void printAhead();
  bool hasOriginal() const { return original.has_value(); }
  /// The files have changed like this.
  void follow(std::span<const TextMove> moves);

private:
  struct Printed {
    std::uint64_t fingerprint = 0;
    RenderedPayload rendered;
  };

  RenderedPayload printWithoutScript(RenderStyle style);
  const RenderedPayload &printFunction(mlir::Operation *function,
                                       const mlir::OpPrintingFlags &flags);

  const Program &program;
  const PayloadTable &table;
  FunctionPrinter printer;
  std::map<mlir::Operation *, Printed> functions;
  std::optional<RenderedPayload> original;
  /// With the table's version at the time.
  std::optional<std::pair<std::uint32_t, RenderedPayload>> ahead;
};

} // namespace tlsp

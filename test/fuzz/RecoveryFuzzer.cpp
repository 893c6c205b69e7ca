// Whatever is wrong with a text, recovery leaves scripts that are safe to analyse.

#include "core/ir/Context.h"
#include "core/ir/Program.h"
#include "core/syntax/Outline.h"
#include "test/fuzz/Fuzz.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"

namespace tlsp::fuzz {
namespace {

/// A context keeps every attribute that it has seen, so it is replaced now and then.
mlir::MLIRContext &context() {
  constexpr unsigned kInputsPerContext = 2000;
  static std::unique_ptr<mlir::MLIRContext> current;
  static unsigned uses = 0;
  if (uses++ % kInputsPerContext == 0)
    current.reset(llvm::cantFail(createContext({})));
  return *current;
}

void checkOp(const Program &program, mlir::Operation *op, std::string_view text) {
  REQUIRE(liesIn(program.source.nameSpan(op).range, text));
  REQUIRE(liesIn(program.source.statementSpan(op).range, text));
  for (mlir::OpOperand &operand : op->getOpOperands()) {
    REQUIRE(operand.get());
    REQUIRE(liesIn(program.source.operandSpan(operand).range, text));
  }
  auto sequence = mlir::dyn_cast<mlir::transform::NamedSequenceOp>(op);
  if (!sequence || sequence.getBody().empty())
    return;
  mlir::Block &body = sequence.getBody().front();
  REQUIRE(body.mightHaveTerminator());
  for (mlir::Operation &step : body.without_terminator())
    REQUIRE(mlir::isa<mlir::transform::TransformOpInterface>(step));
}

} // namespace

void check(std::string_view input) {
  Inputs inputs{.files = {SourceFile("fuzz.mlir", std::string(input))}};
  Outline outline(inputs.main());
  for (const Section &section : outline.sections) {
    std::unique_ptr<Program> program = loadProgram(context(), inputs, section.range);
    for (const LoadProblem &problem : program->problems)
      REQUIRE(liesIn(problem.span.range, input) && liesIn(problem.statement, input));
    for (mlir::Operation *script : program->scripts)
      script->walk([&](mlir::Operation *op) { checkOp(*program, op, input); });
  }
}

} // namespace tlsp::fuzz

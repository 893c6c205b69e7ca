#pragma once

#include "core/ir/Program.h"
#include "core/query/Queries.h"
#include "core/run/PayloadPrinter.h"
#include "core/run/Run.h"

namespace tlsp {

/// Watches a run to print the payload around one step, and then ends the run.
class Renderer final : public StepObserver {
public:
  /// Prints at once what the query wants of the payload before the script.
  Renderer(const Program &program, PayloadPrinter &printer, const RenderQuery &query);

  /// Makes this the only observer, with no trace.
  void watch(RunOptions &options);
  Rendering finish(RunSummary summary, std::string output);

  bool beforeStep(const RunningStep &step) override;
  void afterStep(const RunningStep &step, const StepResult &result) override;

private:
  RenderedPayload print() { return printer.print(query.style); }

  const Program &program;
  PayloadPrinter &printer;
  RenderQuery query;
  Rendering rendering;
  bool started = false;
  /// How the step went, once it has ended.
  std::optional<StepOutcome> outcome;
  std::optional<Failure> failure;
  /// Whether a failure inside the step ends the run.
  bool sawFatal = false;
};

/// The first problem, at `op` if that is given, for which `mlir-opt` would reject the text whatever
/// dialects it had.
const LoadProblem *findMistake(const Program &program, mlir::Operation *op = nullptr);

} // namespace tlsp

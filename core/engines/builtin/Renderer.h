#pragma once

#include "core/engines/builtin/Run.h"

namespace tlsp {

/// Watches a run to print the payload around one step.
class Renderer final : public StepObserver {
public:
  /// Prints what is wanted of the payload before the script. `output` is what the script has
  /// printed, and grows as it runs.
  Renderer(Run &run, const RenderRequest &request, bool endsRun, const std::string &output);

  /// Whether it has seen all that a run for it alone would show, in one that rules may have ended.
  bool isComplete(const RunResult &checked) const;
  /// `verify` gives the errors of the payload as the run has left it.
  RunResult finish(RunSummary summary, llvm::function_ref<std::vector<MlirDiagnostic>()> verify);

  bool beforeStep(const RunningStep &step) override;
  void afterStep(const RunningStep &step, const StepResult &result) override;

private:
  RenderedPayload print() { return printer.print(request.style); }

  const Program &program;
  PayloadPrinter &printer;
  RenderRequest request;
  bool endsRun;
  const std::string &output;
  RunResult rendering;
  bool started = false;
  /// How the step went, once it has ended.
  std::optional<StepOutcome> outcome;
  std::optional<Failure> failure;
  /// Whether a failure inside the step ends the run.
  bool sawFatal = false;
};

/// Why a run for this request would be pointless; no value if it can start.
std::optional<RunSummary> refuseToRender(const Program &program, const RenderRequest &request);
/// Whether `mlir-opt` would reject the op whatever dialects it had.
bool isMistaken(const Program &program, mlir::Operation *op);

} // namespace tlsp

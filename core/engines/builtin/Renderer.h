#pragma once

#include "core/engines/builtin/Run.h"

namespace tlsp {

/// Watches a run to print the payload around one step, and then ends the run.
class Renderer final : public StepObserver {
public:
  /// Becomes the run's only observer, and prints what is wanted of the payload before the script.
  Renderer(const Program &program, Run &run, const RenderRequest &request);

  RunResult finish(RunSummary summary, std::string output);

  bool beforeStep(const RunningStep &step) override;
  void afterStep(const RunningStep &step, const StepResult &result) override;

private:
  RenderedPayload print() { return printer.print(request.style); }

  const Program &program;
  PayloadPrinter &printer;
  RenderRequest request;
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

} // namespace tlsp

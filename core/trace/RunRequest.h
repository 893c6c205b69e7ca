#pragma once

#include "core/findings/Finding.h"
#include "core/trace/Trace.h"

namespace tlsp {

/// Where one payload op lies in rendered text.
struct RenderedOp {
  PayloadId id = 0;
  Range range;
  StepId madeBy = kNoStep;
  std::optional<Span> source;
};

struct RenderedPayload {
  std::string text;
  /// In text order; filled for `Editor` and `Diff`.
  std::vector<RenderedOp> ops;
};

enum class RenderStyle : std::uint8_t {
  /// Byte for byte what `mlir-opt` prints.
  MlirOpt,
  /// Without the script, and with value names that stay the same from step to step.
  Diff,
  /// The same with large constants elided.
  Editor,
  /// As `Diff`, but a file that stands alone: with its resources, and with no list of ops.
  File,
};

/// `RenderStyle::Editor` elides a constant of more elements than this, unless all are the same.
inline constexpr int kMostShownElements = 256;

/// Asks a run for the payload's text around one step.
struct RenderRequest {
  std::uint32_t section = 0;
  /// kNoStep for the whole script.
  StepId step = kNoStep;
  RenderStyle style = RenderStyle::MlirOpt;

  bool withBefore = true;
  bool withOriginal = false;
  /// Whether to run on an empty payload too, as `mlir-opt` does.
  bool evenWithoutPayload = false;
  /// Whether to verify the payload after `step`. After the whole script it always is.
  bool verify = false;
  /// An index into `Inputs::payloadSections`.
  std::uint32_t payloadSection = 0;
  /// `Step::nameSpan` of `step`. A driver has to know the statement before it runs.
  std::optional<Span> stepName = {};
  /// Whether only `before` is wanted, since `step` would crash or hang.
  bool stopsBefore = false;

  bool needsOriginal() const { return withOriginal || (step == kNoStep && withBefore); }
  bool operator==(const RenderRequest &) const = default;
};

/// What an engine is asked to do with one section.
struct RunRequest {
  /// Step ids start after this.
  StepId base = kNoStep;
  Range range;
  /// Whether to record the steps.
  bool trace = false;
  std::optional<RenderRequest> render = {};
  /// An index into `Inputs::payloadSections`.
  std::uint32_t payloadSection = 0;
  /// Whether `render` is all that is wanted: no rule is applied, and the run ends after its step.
  bool onlyRenders = false;
};

/// A step that failed while it worked on the payload.
struct FailedStep {
  StepId id = kNoStep;
  Span statement;
};

/// What an engine answers. The steps are not here: it sends each as it ends.
struct RunResult {
  RunSummary run;
  /// All that MLIR said, in order, and whether that is all that `mlir-opt` would have said.
  std::vector<MlirDiagnostic> diagnostics = {};
  bool matchesUpstream = false;
  std::optional<FailedStep> failedStep = {};
  /// The verifier's error on the payload as the run left it, with its notes; empty if it is valid.
  std::vector<MlirDiagnostic> invalidPayload = {};

  // The rest is filled for a `RenderRequest`.
  StepId step = kNoStep;
  RenderedPayload original = {};
  RenderedPayload before = {};
  /// After a failure, the payload as the failure left it; empty if that cannot be printed.
  RenderedPayload after = {};
  /// What the script printed on the way.
  std::string output = {};
};

/// What a run that was checked has printed on its way.
struct Rendering {
  RenderRequest request;
  RunResult result;
};

} // namespace tlsp

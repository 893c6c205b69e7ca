#pragma once

#include "core/run/Trace.h"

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
  /// In text order; filled for `RenderStyle::Editor`.
  std::vector<RenderedOp> ops;
};

enum class RenderStyle : std::uint8_t {
  /// Byte for byte what `mlir-opt` prints.
  MlirOpt,
  /// Without the script, and with value names that stay the same from step to step.
  Editor,
};

} // namespace tlsp

#pragma once

#include "core/catalog/Catalog.h"
#include "core/ir/SoundPayload.h"
#include "core/query/Probe.h"
#include "core/run/RenderedPayload.h"

#include <variant>

/// What a job can be asked. A query and its `Answer` are plain aggregates, which cross the process
/// boundary field by field. To add one, list it in `Query` and declare its `answer` in Answers.h.
namespace tlsp {

struct Rendering {
  RunSummary run;
  /// The step shown; kNoStep for the whole script.
  StepId step = kNoStep;
  /// `original` is filled on request. After a failure, `after` is the payload as the failure left
  /// it, or empty if that cannot be printed.
  RenderedPayload original;
  RenderedPayload before;
  RenderedPayload after;
  /// What the script printed on the way.
  std::string output;
};

/// Runs one section again to print its payload.
struct RenderQuery {
  using Answer = Rendering;
  std::uint32_t section = 0;
  Range range;
  /// kNoStep for the whole script.
  StepId step = kNoStep;
  RenderStyle style = RenderStyle::MlirOpt;
  bool withBefore = true;
  bool withOriginal = false;
  /// Whether to run on an empty payload too, as `mlir-opt` does.
  bool evenWithoutPayload = false;

  bool operator==(const RenderQuery &) const = default;
};

/// Analyses one section. Its results are streamed as events, so the answer is empty.
struct AnalyseQuery {
  using Answer = std::monostate;
  std::uint32_t section = 0;
  Range range;
  bool run = true;
  /// Whether to record the steps and the facts about handles, or findings alone.
  bool trace = true;
  /// Only without a run.
  std::optional<SoundPayload> soundPayload;
};

/// All that is known of ops, types and passes: upstream's, the plugins' and the project's own.
struct CatalogQuery {
  using Answer = Catalog;
};

struct Conversion {
  std::string output;
  /// Empty on success.
  std::string error;
};

/// Turns IR, in text or bytecode, into one or the other. It reads none of the project's files.
struct BytecodeQuery {
  using Answer = Conversion;
  /// For locations.
  std::string name;
  std::string bytes;
  bool toText = false;
};

using Query = std::variant<AnalyseQuery, RenderQuery, CatalogQuery, ProbeQuery, BytecodeQuery>;

} // namespace tlsp

#pragma once

#include "core/catalog/Catalog.h"
#include "core/execute/Queries.h"
#include "core/query/Probe.h"
#include "core/trace/DriverFacts.h"
#include "core/trace/MatcherTable.h"
#include "core/trace/RunRequest.h"
#include "core/trace/SoundPayload.h"

#include <variant>

/// What a job can be asked. A query and its `Answer` are plain aggregates, which cross the process
/// boundary field by field. To add one, list it in `Query` and declare its `answer` in Answers.h.
namespace tlsp {

/// Checks and runs one section, or renders its payload. Findings and steps are sent as events.
struct SectionQuery {
  using Answer = RunResult;

  RunRequest request;
  /// False for the static analysis alone.
  bool run = true;
  /// Only without a run.
  std::optional<SoundPayload> soundPayload = {};
  /// Whether a driver may be started, if there is one. If not, only `driverFacts` speak for it.
  bool asksDriver = true;
  DriverFacts driverFacts = {};
};

/// Runs a section again to find the step since which its payload does not verify. That step is
/// sent as a finding, and withdrawn if a later one repairs the payload.
struct BlameQuery {
  /// Whether a finding stands.
  using Answer = bool;

  RunRequest request;
  /// The step to stop at; kNoStep for the end.
  StepId before = kNoStep;
  /// Of the run's time limit, if it has one of its own.
  std::optional<double> timeShare = {};
};

/// Runs a section again, to record what its matchers made of each op.
struct MatchersQuery {
  using Answer = MatcherTables;
  RunRequest request;
};

/// Outlines a rendered payload: its loops, and the ops in them that compute, allocate or copy.
struct LoopNestQuery {
  /// Each of its ops is a line, with the lines under it.
  using Answer = RenderedPayload;
  RenderedPayload payload;
  /// What to say of the ops that a step has made.
  std::map<StepId, std::string> origins;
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

using Query =
    std::variant<SectionQuery, BlameQuery, MatchersQuery, LoopNestQuery, CatalogQuery, ProbeQuery,
                 BytecodeQuery, execute::FunctionsQuery, execute::CompileQuery,
                 execute::CompareQuery, execute::TimeQuery, execute::ReproducerQuery>;

} // namespace tlsp

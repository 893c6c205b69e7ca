#pragma once

#include "core/query/Analysis.h"
#include "core/trace/DriverFacts.h"
#include "core/trace/RunRequest.h"

#include <variant>

/// What a job that analyses a section sends as it goes, so that a crash loses only what is to come.
namespace tlsp {

/// Takes back a guess. Findings are numbered from 0 as they are sent.
struct Withdrawal {
  std::uint32_t finding = 0;
};

/// The static analysis is done.
struct StaticResult {
  bool hasScript = false;
  bool runnable = false;
  std::vector<HandleFacts> handles;
  /// If the payload is sound: whether it has any op.
  std::optional<bool> soundPayloadHasOps;
  /// As in `SectionAnalysis`, before any run.
  RunSummary run;
  std::vector<MlirDiagnostic> mlirDiagnostics;
  bool matchesUpstream = false;
};

using Event =
    std::variant<Finding, Withdrawal, StaticResult, Step, RunResult, Rendering, DriverFacts>;

} // namespace tlsp

#pragma once

#include "core/findings/Finding.h"
#include "core/trace/HandleFacts.h"
#include "core/trace/RunRequest.h"

#include <memory>

namespace tlsp {

struct SectionAnalysis {
  Range range;
  bool hasScript = false;
  /// Whether a run would start. If not, `run.reason` says why, even when none was asked for.
  bool runnable = false;
  std::vector<HandleFacts> handles;
  RunSummary run;
  /// Sorted by id, so a parent comes before its children.
  std::vector<Step> steps;
  /// All that MLIR itself said, in order, each diagnostic followed by its notes.
  std::vector<MlirDiagnostic> mlirDiagnostics;
  /// Whether `mlirDiagnostics` is all that `mlir-opt` would have said.
  bool matchesUpstream = false;
  /// Whether `mlir-opt` would not get as far as the interpreter.
  bool isRejected = false;
  bool ranOutOfTime = false;
  /// Whether the run started from a checkpoint of an earlier one.
  bool resumed = false;
  /// The part of a split payload that `run` and `steps` are of: the first on which the script
  /// failed, else the first on which it did not run, else the first.
  std::uint32_t payloadSection = 0;
};

/// All that is known of one version of one file.
struct Analysis {
  /// As the jobs found them, before settings and comments are applied.
  std::vector<Finding> findings;
  std::vector<SectionAnalysis> sections;
  /// Of those that were asked for, the ones that the runs could give.
  std::vector<std::shared_ptr<const Rendering>> renderings = {};

  /// May be null.
  const RunResult *findRendering(const RenderRequest &request) const {
    for (const auto &rendering : renderings)
      if (rendering->request == request)
        return &rendering->result;
    return nullptr;
  }
};

} // namespace tlsp

#pragma once

#include "core/findings/Finding.h"
#include "core/findings/Obstacle.h"
#include "core/project/ExecutionSettings.h"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tlsp {

/// What a trailing argument of the entry point is bound to.
struct Binding {
  enum class Kind : std::uint8_t {
    /// Every payload op named `opName`.
    Ops,
    /// The results of those ops.
    Results,
    Integers,
  };
  Kind kind = Kind::Ops;
  std::string opName;
  std::vector<std::int64_t> integers;
  bool operator==(const Binding &) const = default;
};

/// The values of a template's placeholders, by name.
using Defines = std::map<std::string, std::string>;

struct Limits {
  /// Processor time for one run.
  double timeoutSeconds = 10;
  /// What one job may allocate.
  std::uint64_t memoryMegabytes = 4096;
  bool operator==(const Limits &) const = default;
};

/// The settings that apply to one file, after all their sources are merged.
struct Settings {
  /// Empty for the default: `__transform_main`, else a top-level `transform.sequence`.
  std::string entryPoint;
  /// The `transform.target_tag` of the op to run on; empty for the whole payload.
  std::string rootTag;
  std::vector<Binding> bindings;
  /// Textual pass pipelines, each valid inside `builtin.module(...)`, to run before the script.
  std::vector<std::string> passesBefore;
  /// Whether payload ops of unknown dialects, in generic form, still allow a run.
  bool allowUnregisteredDialects = false;
  /// Why the script cannot be run as its author runs it; empty if it can.
  std::string noRunReason;
  Obstacle obstacle = Obstacle::None;

  /// Whether the text is a template, so that a statement holding a placeholder is no error.
  bool isTemplate = false;
  Defines defines;
  /// Whether a knob with no selection takes its first option, where `mlir-opt` fails.
  bool selectsFirstOptions = false;

  /// The project's own TableGen files, and where their includes are found.
  std::vector<std::string> tablegenFiles;
  std::vector<std::string> tablegenIncludes;
  /// For ops that we lack: the operands that each consumes, by position.
  std::map<std::string, std::vector<std::uint32_t>> consumedOperands;

  /// By rule id; no value turns the rule off.
  std::map<std::string, std::optional<Severity>> severities;
  /// The workgroup memory that one GPU kernel may use.
  std::uint64_t workgroupKilobytes = 48;
  Limits limits;
  ExecutionSettings execution;
  /// A template with values may still hold a bare word that has none.
  bool mayHoldPlaceholders() const { return isTemplate || !defines.empty(); }
  std::string entryName() const { return entryPoint.empty() ? "__transform_main" : entryPoint; }
  bool operator==(const Settings &) const = default;
};

} // namespace tlsp

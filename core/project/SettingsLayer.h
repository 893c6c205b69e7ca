#pragma once

#include "core/project/Settings.h"

#include <limits>
#include <span>

namespace tlsp {

/// Stands for the project file until it is known whether that joins the inputs.
inline constexpr FileId kProjectFileId = std::numeric_limits<FileId>::max();

inline constexpr double kMaxTimeoutSeconds = 86400;
inline constexpr std::uint64_t kMinMemoryMegabytes = 64;
inline constexpr std::uint64_t kMaxMemoryMegabytes = 1U << 20U;
inline constexpr std::uint64_t kMaxWorkgroupKilobytes = 1U << 20U;

struct NamedPath {
  /// Absolute.
  std::string path;
  /// Where it is named; the start of the main file for an override.
  Span at = {};
  /// How bad it is if the file cannot be read.
  Severity ifMissing = Severity::Error;
};

/// What one source of settings says.
struct SettingsLayer {
  std::optional<NamedPath> payload;
  std::optional<std::vector<NamedPath>> libraries;
  std::optional<std::string> entryPoint;
  std::optional<std::string> rootTag;
  std::optional<std::vector<Binding>> bindings;
  std::optional<std::vector<std::string>> passesBefore;
  std::optional<bool> allowUnregisteredDialects;
  std::optional<bool> run;
  std::optional<bool> isTemplate;
  Defines defines;
  /// Programs on RUN lines that behave as `mlir-opt` does.
  std::optional<std::vector<std::string>> drivers;
  std::optional<std::vector<NamedPath>> tablegenFiles;
  std::optional<std::vector<NamedPath>> tablegenIncludes;
  std::map<std::string, std::vector<std::uint32_t>> consumedOperands;
  std::map<std::string, std::optional<Severity>> severities;
  std::optional<std::uint64_t> workgroupKilobytes;
  std::optional<double> timeoutSeconds;
  std::optional<std::uint64_t> memoryMegabytes;
  ExecutionSettings execution;

  /// Takes what `stronger` says: lists are replaced whole, maps entry by entry.
  void overrideWith(const SettingsLayer &stronger);
  /// Whether it says anything about what a run does.
  bool shapesRun() const;
};

/// Reads upstream's spelling: `op.name`, `^op.name` or `#1;2;3`.
std::optional<Binding> parseBinding(std::string_view text);

Finding badSettings(Span span, std::string message, Severity severity = Severity::Error);
/// A warning that `typed`, at `span`, is not among the `known` names, with a fix if one is near.
Finding unknownName(Span span, std::string_view what, std::string_view typed,
                    std::span<const std::string_view> known);
bool isRuleId(std::string_view name);

} // namespace tlsp

#pragma once

#include "core/findings/Finding.h"
#include "core/findings/RuleIds.h"

#include <memory>
#include <span>

namespace tlsp {

class RuleContext;
class StepObserver;
struct LoadProblem;

/// One mistake gets one message, so where two rules can word it, the earlier one does.
enum class Turn : std::uint8_t {
  /// It knows a cause of which other rules see only the effect.
  First,
  Specific,
  /// A specific rule may know better.
  General,
  /// It passes on what MLIR said.
  Last,
};

/// One kind of finding: its documentation and the hooks that detect it. Any hook may be null.
struct Rule {
  std::string_view id;
  /// The usual severity of its findings.
  Severity severity = Severity::Error;
  /// One sentence: what it finds.
  std::string_view summary;
  /// Markdown: why that matters, and what to do.
  std::string_view explanation;
  /// Whole files, which the tests check: the first has this finding, the second has none.
  std::string_view broken = {};
  std::string_view repaired = {};

  Turn turn = Turn::Specific;
  /// Whether `checkScript` and `watchRun` hold for any version of MLIR, and can do with stand-ins
  /// for the payload.
  bool holdsForDrivers = false;
  /// Words a problem that loading met. Returns whether it did; later rules then leave it alone.
  bool (*explainProblem)(RuleContext &, const LoadProblem &) = nullptr;
  /// Looks at the script without running it.
  void (*checkScript)(RuleContext &) = nullptr;
  /// Makes an observer for one run. The context outlives it.
  std::unique_ptr<StepObserver> (*watchRun)(RuleContext &) = nullptr;
};

/// In the order in which their hooks are called: by turn, then by id.
std::span<const Rule *const> allRules();
const Rule *findRule(std::string_view id);

} // namespace tlsp

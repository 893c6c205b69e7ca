#include "core/ir/ScriptOps.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Failures.h"
#include "core/rules/support/Wording.h"

namespace tlsp {
namespace {

/// What took the op's place, and which of the listener's rules turned that down.
std::string describeReplacement(const TrackingFailure &failure) {
  const std::string &old = failure.replaced.opName;
  const std::vector<PayloadNote> &with = failure.replacements;
  const char *casts = failure.throughCast ? " (casts are looked through)" : "";
  if (with.empty())
    return "no value, so no op can take its place";
  if (llvm::all_of(with, [](const PayloadNote &note) { return note.opName.empty(); }))
    return concat("a block argument", casts, ", so no op can take its place");

  std::vector<std::string> names;
  names.reserve(with.size());
  for (const PayloadNote &note : with)
    names.push_back(note.opName.empty() ? "a block argument" : note.opName);
  if (with.size() > 1)
    return concat("values of ", listOf(names), casts, ", but they must all come from one ", old);
  return concat(names.front(), casts, ", but a replacement must have the same name");
}

class TrackingObserver : public RuleObserver {
public:
  using RuleObserver::RuleObserver;

  void afterStep(const RunningStep &step, const StepResult &result) override {
    if (!result.failure || result.failure->tracking.empty() || context.hasError(step.op))
      return;
    const std::vector<TrackingFailure> &lost = result.failure->tracking;
    const TrackingFailure &first = lost.front();
    const Span at = source.nameSpan(step.op);
    Finding finding{rule::kTrackingFailure, Severity::Error, at,
                    concat(displayName(step.op), " loses track of ", source.name(first.handle))};
    if (first.laterUse)
      finding.message += concat(", which ", displayName(first.laterUse->getOwner()), " needs on ",
                                source.describeLine(source.operandSpan(*first.laterUse), at));
    finding.message +=
        concat(": its ", first.replaced.opName, " was replaced by ", describeReplacement(first));

    std::vector<std::string> others;
    for (const TrackingFailure &failure : lost) {
      const std::string name = source.name(failure.handle);
      if (failure.handle != first.handle && !llvm::is_contained(others, name))
        others.push_back(name);
      relateFailure(finding, failure, name);
    }
    if (!others.empty())
      finding.message += concat("; it also loses ", listOf(others));
    reportFailure(context, step, *result.failure, std::move(finding));
  }

private:
  void relateFailure(Finding &finding, const TrackingFailure &failure,
                     const std::string &name) const {
    if (failure.laterUse)
      relate(finding, source.operandSpan(*failure.laterUse), "this use keeps " + name + " alive");
    relate(finding, source.definitionSpan(failure.handle), name + " is defined here");
    relate(finding, failure.replaced.source,
           concat("the replaced ", failure.replaced.opName, " comes from here"));
    for (const PayloadNote &note : failure.replacements)
      if (!note.opName.empty())
        relate(finding, note.source, concat("the new ", note.opName, " comes from here"));
  }
};

} // namespace

extern const Rule kTrackingFailureRule{
    .id = rule::kTrackingFailure,
    .summary = "A step replaced an op that a live handle holds, and nothing can take its place.",
    .explanation =
        "When a pattern replaces an op, the interpreter moves handles over to the op that defines "
        "the new values. That op must have the same name, or be a constant; casts are looked "
        "through. A handle counts only if it has a later use. Move that use before the step, or "
        "match the op again after it.",
    .broken = TLSP_EXAMPLE(R"(
    %tile, %rows = transform.structured.tile_using_for %mm tile_sizes [256]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.apply_patterns to %fn {
      transform.apply_patterns.canonicalization
    } : !transform.any_op
    transform.annotate %rows "outer" : !transform.any_op)"),
    .repaired = TLSP_EXAMPLE(R"(
    %tile, %rows = transform.structured.tile_using_for %mm tile_sizes [256]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.annotate %rows "outer" : !transform.any_op
    transform.apply_patterns to %fn {
      transform.apply_patterns.canonicalization
    } : !transform.any_op)"),
    .turn = Turn::First,
    .watchRun = makeObserver<TrackingObserver>,
};

} // namespace tlsp

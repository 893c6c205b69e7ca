#include "core/verify/Reference.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

namespace tlsp {

using execute::Comparison;
using execute::Role;

static Comparison skipped(std::string obstacle, bool ranOutOfTime = false) {
  return {.verdict = execute::Verdict::Skipped,
          .reason = std::move(obstacle),
          .ranOutOfTime = ranOutOfTime};
}

static std::string afterScript(const std::string &obstacle) {
  return obstacle.empty() ? "" : "once transformed, " + obstacle;
}

std::string Reference::findObstacle(const execute::FunctionText &candidate) const {
  // What optimised code does at best, with its checks.
  constexpr double kOperationsPerSecond = 1e9;
  double seconds = project->inputs.settings.limits.timeoutSeconds;
  if (!function.obstacle.empty())
    return function.obstacle;
  if (!function.signature)
    return function.signatureObstacle;
  if (function.work.operations > seconds * kOperationsPerSecond)
    return llvm::formatv("it is too large: {0} operations, with a time limit of {1} s (--timeout, "
                         "or the timeout setting)",
                         llvm::format("%.2g", function.work.operations),
                         llvm::format("%g", seconds));
  if (candidate.signature && !candidate.signature->sharesArgumentsWith(*function.signature))
    return "the script has changed the types of its arguments";
  return afterScript(candidate.obstacle);
}

Async<execute::CompiledFunction> Reference::compile(const std::string &text, Role role) {
  // Below this, optimising takes longer than it saves.
  constexpr double kLeastOptimisedOperations = 1e6;
  bool optimise = function.work.operations > kLeastOptimisedOperations ||
                  (function.signature->countUnknownSizes() > 0 &&
                   !project->inputs.settings.execution.sizes.empty());
  return executor.compile(*project, {text, function.key.name, role, optimise}, compilations);
}

Async<Comparison> Reference::execute(const execute::CompareQuery &query) {
  JobResult<Comparison> result = co_await executor.ask(*project, query);
  if (const auto *error = std::get_if<JobError>(&result))
    co_return skipped(error->message, error->ranOutOfTime);
  co_return std::get<Comparison>(std::move(result));
}

Async<Comparison> Reference::compare(const execute::FunctionText &candidate,
                                     CompareOptions options) {
  if (std::string obstacle = findObstacle(candidate); !obstacle.empty())
    co_return skipped(obstacle);
  Async<execute::CompiledFunction> compiling = compile(candidate.text, options.role);
  execute::CompareQuery query{.function = function,
                              .reference = co_await compile(function.text, Role::Reference),
                              .only = std::move(options.only),
                              .largestGuess = options.largestGuess};
  query.function.text.clear();
  if (!query.reference.obstacle.empty())
    co_return skipped(query.reference.obstacle);
  query.candidate = co_await compiling;
  if (!query.candidate.obstacle.empty())
    co_return skipped(afterScript(query.candidate.obstacle), query.candidate.ranOutOfTime);

  ++executions;
  query.wideReference = wide;
  Comparison comparison = co_await execute(query);
  if (!comparison.needsWideReference)
    co_return comparison;
  query.wideReference = wide = co_await compile(function.text, Role::WideReference);
  co_return wide->obstacle.empty() ? co_await execute(query) : comparison;
}

} // namespace tlsp

#pragma once

#include "core/verify/Executor.h"

namespace tlsp {

/// See `execute::CompareQuery`.
struct CompareOptions {
  std::optional<execute::Trial> only = {};
  std::optional<std::int64_t> largestGuess = {};
  /// Or `Timed`.
  execute::Role role = execute::Role::Candidate;
};

/// A function as it was before the script, to compare later forms of it with.
class Reference {
public:
  Reference(Executor &executor, ProjectRef project, execute::FunctionText function)
      : project(std::move(project)), function(std::move(function)), executor(executor) {}

  /// `candidate` outlives the call.
  Async<execute::Comparison> compare(const execute::FunctionText &candidate,
                                     CompareOptions options = {});
  /// `text` is that of one of its forms.
  Async<execute::CompiledFunction> compile(const std::string &text, execute::Role role);

  const ProjectRef project;
  const execute::FunctionText function;
  /// How many forms were executed, and how many were compiled; itself among the latter.
  std::uint32_t executions = 0;
  std::uint32_t compilations = 0;

private:
  std::string findObstacle(const execute::FunctionText &candidate) const;
  Async<execute::Comparison> execute(const execute::CompareQuery &query);

  Executor &executor;
  /// Once it has been needed.
  std::optional<execute::CompiledFunction> wide;
};

} // namespace tlsp

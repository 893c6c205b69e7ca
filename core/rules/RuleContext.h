#pragma once

#include "core/engines/StepObserver.h"
#include "core/ir/Program.h"
#include "core/rules/Rule.h"

#include <set>

namespace tlsp {

struct Lifetimes;

/// What a rule reads, and where its findings go.
///
/// One mistake gets one message. So a run stops, without a finding of its own, at an op that has a
/// static error other than a guess; and a rule that words failures in general asks `hasError` or
/// `hasFinding` first. A finding with the rule and range of an earlier one is dropped.
class RuleContext {
public:
  RuleContext(const Program &program, const Lifetimes &lifetimes)
      : program(program), source(program.source), lifetimes(lifetimes) {}
  virtual ~RuleContext() = default;

  const Program &program;
  const SourceIndex &source;
  const Lifetimes &lifetimes;

  /// `op` is the script op at fault; it may be null.
  virtual void report(mlir::Operation *op, Finding finding) = 0;
  /// Reports a finding that is withdrawn if a run reaches `op`, since the run knows better.
  virtual void guess(mlir::Operation *op, Finding finding) = 0;

  /// Whether an error, or any error or warning, stands against `op`.
  virtual bool hasError(mlir::Operation *op) const = 0;
  virtual bool hasFinding(mlir::Operation *op) const = 0;

  /// True on the first call with this key, for findings that are worth making once.
  bool firstTime(std::string key) { return said.insert(std::move(key)).second; }
  /// Whether the file is visibly written for another build of MLIR, which may have ops, passes and
  /// spellings that ours lacks.
  bool targetsOtherToolchain();
  /// The same, or the script is not run as we would run it, so what a run would meet is not
  /// certain.
  bool mayBeRunOtherwise() {
    return program.inputs.settings.obstacle != Obstacle::None || targetsOtherToolchain();
  }

protected:
  std::set<std::string> said;
  std::optional<bool> otherToolchain;
};

class RuleObserver : public StepObserver {
public:
  explicit RuleObserver(RuleContext &context) : context(context), source(context.source) {}

protected:
  RuleContext &context;
  const SourceIndex &source;
};

/// A `Rule::watchRun` for an observer that is made from the context.
template <typename Observer>
std::unique_ptr<StepObserver> makeObserver(RuleContext &context) {
  return std::make_unique<Observer>(context);
}

} // namespace tlsp

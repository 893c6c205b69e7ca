#pragma once

#include "core/rules/RuleContext.h"

namespace tlsp {

/// The base of rules that judge the final code, and blame the step that made an op in it.
///
/// A later step may mend what an earlier one made. So ops are judged as late as they can be: before
/// they are lowered, or where the run ends.
class ResultObserver : public RuleObserver {
public:
  using IsWatched = bool (*)(mlir::Operation *);
  ResultObserver(RuleContext &context, IsWatched isWatched);

  bool beforeStep(const RunningStep &step) override;
  void afterStep(const RunningStep &step, const StepResult &result) override;
  void afterRun(const RunSummary &summary) override;

protected:
  /// `ops` are the watched ops of the script op `maker` that are left.
  virtual void judge(mlir::Operation *maker, llvm::ArrayRef<mlir::Operation *> ops) = 0;
  /// Whether a step is to blame for every op that it creates. Any other is taken to rebuild an
  /// earlier watched op of the same location, if there is one.
  virtual bool isOrigin(mlir::Operation *step) const;
  /// Whether the ops that this step is applied to must be judged before it.
  virtual bool isDeadline(mlir::Operation *step) const;

  /// Reports a warning on `maker`, with a link to `op`.
  void warn(const char *rule, mlir::Operation *maker, mlir::Operation *op, const std::string &deed,
            std::vector<Related> links = {});

private:
  void judgeAllIn(mlir::Operation *root);

  IsWatched isWatched;
  /// The keys may dangle, and are only looked up.
  llvm::DenseMap<mlir::Operation *, mlir::Operation *> makers;
  /// Null for an op of the source payload.
  llvm::DenseMap<mlir::Location, mlir::Operation *> firstMakers;
};

/// The size of a memref of static shape.
std::optional<std::uint64_t> bytesOf(mlir::Type type);
/// "512 bytes", "48 KB" or "1.5 MB".
std::string bytesText(std::uint64_t bytes);

} // namespace tlsp

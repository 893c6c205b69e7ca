#include "core/rules/quality/ResultObserver.h"

#include "core/ir/ScriptOps.h"
#include "core/rules/support/Passes.h"
#include "core/rules/support/Wording.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/Format.h"

namespace tlsp {

ResultObserver::ResultObserver(RuleContext &context, IsWatched isWatched)
    : RuleObserver(context), isWatched(isWatched) {
  context.program.payload()->walk([&](mlir::Operation *op) {
    if (isWatched(op))
      firstMakers.try_emplace(op->getLoc(), nullptr);
  });
}

bool ResultObserver::beforeStep(const RunningStep &step) {
  if (!makers.empty() && !step.operands.empty() && isDeadline(step.op))
    for (mlir::Operation *root : step.operands.front().ops)
      judgeAllIn(root);
  return true;
}

void ResultObserver::afterStep(const RunningStep &step, const StepResult &result) {
  for (mlir::Operation *op : result.created) {
    if (!isWatched(op))
      continue;
    mlir::Operation *first = firstMakers.try_emplace(op->getLoc(), step.op).first->second;
    if (mlir::Operation *maker = isOrigin(step.op) ? step.op : first)
      makers[op] = maker;
    else
      makers.erase(op);
  }
}

void ResultObserver::afterRun(const RunSummary &summary) {
  if (!makers.empty() && summary.status == RunStatus::Applied)
    judgeAllIn(context.program.payload());
}

bool ResultObserver::isOrigin(mlir::Operation *step) const {
  return writtenName(step).starts_with("transform.structured.") &&
         !knownOp(step).takesWholeFunctions;
}

bool ResultObserver::isDeadline(mlir::Operation *step) const { return isLoweringStep(step); }

void ResultObserver::warn(const char *rule, mlir::Operation *maker, mlir::Operation *op,
                          const std::string &deed, std::vector<Related> links) {
  Finding finding{rule, Severity::Warning, source.nameSpan(maker), stepName(maker) + " " + deed};
  relate(finding, source.span(op->getLoc()), concat("the ", op->getName(), " comes from here"));
  for (Related &link : links)
    relate(finding, link.span, std::move(link.message));
  context.report(maker, std::move(finding));
}

void ResultObserver::judgeAllIn(mlir::Operation *root) {
  llvm::MapVector<mlir::Operation *, std::vector<mlir::Operation *>> byMaker;
  root->walk([&](mlir::Operation *op) {
    if (mlir::Operation *maker = isWatched(op) ? makers.lookup(op) : nullptr) {
      byMaker[maker].push_back(op);
      makers.erase(op);
    }
  });
  for (const auto &[maker, ops] : byMaker)
    judge(maker, ops);
}

std::optional<std::uint64_t> bytesOf(mlir::Type type) {
  auto shaped = llvm::dyn_cast<mlir::ShapedType>(type);
  if (!shaped)
    return type.isIntOrFloat() ? std::optional(llvm::divideCeil(type.getIntOrFloatBitWidth(), 8))
                               : std::nullopt;
  std::optional<std::uint64_t> bytes = bytesOf(shaped.getElementType());
  if (!bytes || !shaped.hasStaticShape())
    return std::nullopt;
  for (std::int64_t size : shaped.getShape())
    bytes = llvm::SaturatingMultiply(*bytes, static_cast<std::uint64_t>(size));
  return bytes;
}

std::string bytesText(std::uint64_t bytes) {
  constexpr double kUnit = 1024;
  auto amount = static_cast<double>(bytes);
  for (const char *unit : {"bytes", "KB", "MB"}) {
    if (amount < kUnit)
      return concat(llvm::format("%.4g ", amount), unit);
    amount /= kUnit;
  }
  return concat(llvm::format("%.4g GB", amount));
}

} // namespace tlsp

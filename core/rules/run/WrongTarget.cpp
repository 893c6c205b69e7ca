#include "core/ir/ScriptOps.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Failures.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/TilingInterface.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

namespace tlsp {

namespace {

bool fits(mlir::Operation *op, const Target &target) {
  if (target.onMemRefs && op->getNumResults() != 0)
    return false;
  switch (target.kind) {
  case Target::Kind::Named:
    return llvm::is_contained(llvm::split(target.names, ' '), op->getName().getStringRef());
  case Target::Kind::Tileable:
    return llvm::isa<mlir::TilingInterface>(op);
  case Target::Kind::Reduction:
    return llvm::isa<mlir::PartialReductionOpInterface>(op);
  case Target::Kind::Structured:
    return llvm::isa<mlir::linalg::LinalgOp>(op);
  case Target::Kind::Loop:
    return llvm::isa<mlir::LoopLikeOpInterface>(op);
  case Target::Kind::Isolated:
    return op->mightHaveTrait<mlir::OpTrait::IsIsolatedFromAbove>();
  case Target::Kind::InFunction:
    return op->getParentOfType<mlir::FunctionOpInterface>() != nullptr;
  case Target::Kind::ModuleOrFunction:
    return llvm::isa<mlir::ModuleOp, mlir::FunctionOpInterface>(op);
  default:
    return true;
  }
}

/// The one kind of op that a pass runs on, if it is that particular.
std::optional<std::string> anchorOf(llvm::StringRef passName) {
  const mlir::PassInfo *pass = mlir::PassInfo::lookup(passName);
  mlir::OpPassManager manager;
  if (!pass ||
      failed(
          pass->addToPipeline(manager, "", [](const llvm::Twine &) { return mlir::failure(); })) ||
      manager.size() != 1)
    return std::nullopt;
  std::optional<llvm::StringRef> anchor = manager.begin()->getOpName();
  return anchor ? std::optional(anchor->str()) : std::nullopt;
}

std::optional<Prediction> predictWrongTarget(RuleContext &context, const RunningStep &step) {
  Target need = knownOp(step.op).target;
  if (need.kind == Target::Kind::Any)
    return std::nullopt;
  auto pass = llvm::dyn_cast<mlir::transform::ApplyRegisteredPassOp>(step.op);
  std::optional<std::string> anchor = pass ? anchorOf(pass.getPassName()) : std::nullopt;
  std::string description =
      anchor ? concat("a ", *anchor, " for ", pass.getPassName()) : std::string(need.description);
  if (anchor)
    need = {Target::Kind::Named, description, *anchor};
  llvm::ArrayRef<mlir::Operation *> targets = step.operands[0].ops;
  if (llvm::all_of(targets, [&](mlir::Operation *target) { return fits(target, need); }))
    return std::nullopt;

  Finding finding{rule::kWrongTarget, Severity::Error,
                  context.source.operandSpan(step.op->getOpOperand(0)), ""};
  OpCounts unfit;
  std::size_t count = 0;
  for (mlir::Operation *target : targets) {
    if (fits(target, need))
      continue;
    unfit.add(target->getName().getStringRef());
    if (++count <= 8)
      relate(finding, context.source.span(target->getLoc()),
             concat("the ", target->getName(), " comes from here"));
  }
  finding.message =
      concat(displayName(step.op), " needs ", description, ", but ",
             context.source.name(step.op->getOperand(0)), " holds ", listOf(unfit.sorted()),
             count < targets.size() ? concat(" among its ", targets.size(), " ops") : "");
  return Prediction{need.trusted ? Prediction::Effect::Crashes : Prediction::Effect::Fails,
                    std::move(finding)};
}

} // namespace

extern const Rule kWrongTargetRule{
    .id = rule::kWrongTarget,
    .summary = "A step is applied to a kind of op that it cannot work on.",
    .explanation = "The message says what the step needs and which of the handle's ops do not fit. "
                   "A common cause is taking the results of a tiling op in the wrong order. Steps "
                   "that would crash on such an op are not run.",
    .broken = TLSP_EXAMPLE(R"(
    %loop, %tile = transform.structured.tile_using_for %mm tile_sizes [8]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.loop.unroll %loop {factor = 2} : !transform.any_op)"),
    .repaired = TLSP_EXAMPLE(R"(
    %tile, %loop = transform.structured.tile_using_for %mm tile_sizes [8]
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.loop.unroll %loop {factor = 2} : !transform.any_op)"),
    .watchRun = [](RuleContext &context) { return watchFor(context, predictWrongTarget); },
};

} // namespace tlsp

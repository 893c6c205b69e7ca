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

/// What a step needs of the ops in its first operand.
struct Need {
  std::string description;
  std::function<bool(mlir::Operation *)> accepts;
  /// Whether upstream takes it on trust.
  bool crashes = false;
};

bool isNamed(mlir::Operation *op, std::initializer_list<llvm::StringRef> names) {
  return llvm::is_contained(names, op->getName().getStringRef());
}

template <typename... Kinds>
bool isA(mlir::Operation *op) {
  return llvm::isa<Kinds...>(op);
}

llvm::StringMap<Need> needsByOpName() {
  const Need tileable{"an op that can be tiled, such as a linalg op", isA<mlir::TilingInterface>};
  const Need reducible{"a reduction, such as a linalg op", isA<mlir::PartialReductionOpInterface>};
  const Need structured{"a structured linalg op", isA<mlir::linalg::LinalgOp>};
  const Need loop{"a loop", isA<mlir::LoopLikeOpInterface>};
  const Need forLoop{"an scf.for or affine.for",
                     [](mlir::Operation *op) { return isNamed(op, {"scf.for", "affine.for"}); }};
  const Need forall{"an scf.forall",
                    [](mlir::Operation *op) { return isNamed(op, {"scf.forall"}); }};
  const Need isolated{
      "an op that is isolated from above, such as a function",
      [](mlir::Operation *op) { return op->mightHaveTrait<mlir::OpTrait::IsIsolatedFromAbove>(); }};
  return {
      {"transform.structured.tile_using_for", tileable},
      {"transform.structured.tile_using_forall", tileable},
      {"transform.structured.fuse", tileable},
      {"transform.structured.convert_to_loops",
       {"a linalg op on memrefs (bufferize first)",
        [](mlir::Operation *op) {
          return isA<mlir::TilingInterface>(op) && op->getNumResults() == 0;
        }}},
      {"transform.structured.tile_reduction_using_for", reducible},
      {"transform.structured.tile_reduction_using_forall", reducible},
      {"transform.structured.decompose", structured},
      {"transform.structured.flatten_elementwise", structured},
      {"transform.structured.generalize", structured},
      {"transform.structured.multitile_sizes", structured},
      {"transform.structured.pack", structured},
      {"transform.structured.pad", structured},
      {"transform.structured.promote",
       {"a structured linalg op on memrefs (bufferize first)",
        [](mlir::Operation *op) {
          return isA<mlir::linalg::LinalgOp>(op) && op->getNumResults() == 0;
        }}},
      {"transform.structured.scalarize", structured},
      {"transform.structured.specialize", structured},
      {"transform.structured.split", structured},
      {"transform.structured.split_reduction", structured},
      {"transform.structured.interchange",
       {"a linalg.generic, which generalize makes",
        [](mlir::Operation *op) { return isNamed(op, {"linalg.generic"}); }}},
      {"transform.structured.vectorize_children_and_apply_patterns", isolated},
      {"transform.structured.hoist_redundant_vector_transfers",
       {"a func.func", [](mlir::Operation *op) { return isNamed(op, {"func.func"}); }}},
      {"transform.structured.rewrite_in_destination_passing_style",
       {"a tensor.from_elements, tensor.generate or tensor.pad",
        [](mlir::Operation *op) {
          return isNamed(op, {"tensor.from_elements", "tensor.generate", "tensor.pad"});
        },
        true}},
      {"transform.apply_registered_pass", isolated},
      {"transform.apply_licm", loop},
      {"transform.loop.hoist_loop_invariant_subsets", loop},
      {"transform.loop.coalesce", forLoop},
      {"transform.loop.unroll", forLoop},
      {"transform.loop.unroll_and_jam", forLoop},
      {"transform.loop.forall_to_for", forall},
      {"transform.loop.forall_to_parallel", forall},
      {"transform.loop.outline",
       {"an op inside a function",
        [](mlir::Operation *op) {
          return op->getParentOfType<mlir::FunctionOpInterface>() != nullptr;
        },
        true}},
      {"transform.bufferization.one_shot_bufferize",
       {"a module or a function", isA<mlir::ModuleOp, mlir::FunctionOpInterface>}},
  };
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

std::optional<Need> needOf(mlir::Operation *op) {
  if (auto apply = llvm::dyn_cast<mlir::transform::ApplyRegisteredPassOp>(op))
    if (std::optional<std::string> anchor = anchorOf(apply.getPassName()))
      return Need{concat("a ", *anchor, " for ", apply.getPassName()),
                  [anchor](mlir::Operation *target) { return isNamed(target, {*anchor}); }};
  static const llvm::StringMap<Need> kNeeds = needsByOpName();
  auto found = kNeeds.find(op->getName().getStringRef());
  return found == kNeeds.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Prediction> predictWrongTarget(RuleContext &context, const RunningStep &step) {
  std::optional<Need> found = needOf(step.op);
  if (!found)
    return std::nullopt;
  const Need &need = *found;
  llvm::ArrayRef<mlir::Operation *> targets = step.operands[0].ops;
  if (llvm::all_of(targets, need.accepts))
    return std::nullopt;

  Finding finding{rule::kWrongTarget, Severity::Error,
                  context.source.operandSpan(step.op->getOpOperand(0)), ""};
  OpCensus unfit;
  std::size_t count = 0;
  for (mlir::Operation *target : targets) {
    if (need.accepts(target))
      continue;
    unfit.add(target->getName());
    if (++count <= 8)
      relate(finding, context.source.span(target->getLoc()),
             concat("the ", target->getName(), " comes from here"));
  }
  finding.message =
      concat(displayName(step.op), " needs ", need.description, ", but ",
             context.source.name(step.op->getOperand(0)), " holds ", unfit.describe(),
             count < targets.size() ? concat(" among its ", targets.size(), " ops") : "");
  return Prediction{need.crashes ? Prediction::Effect::Crashes : Prediction::Effect::Fails,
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

#include "core/ir/ScriptOps.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Failures.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/TilingInterface.h"

namespace tlsp {

namespace {

/// What a step needs of the ops in its first operand.
struct Need {
  std::string_view description;
  bool (*accepts)(mlir::Operation *);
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

const llvm::StringMap<Need> &needs() {
  constexpr Need kTileable{"an op that can be tiled, such as a linalg op",
                           isA<mlir::TilingInterface>};
  constexpr Need kReducible{"a reduction, such as a linalg op",
                            isA<mlir::PartialReductionOpInterface>};
  constexpr Need kStructured{"a structured linalg op", isA<mlir::linalg::LinalgOp>};
  constexpr Need kLoop{"a loop", isA<mlir::LoopLikeOpInterface>};
  constexpr Need kFor{"an scf.for or affine.for",
                      [](mlir::Operation *op) { return isNamed(op, {"scf.for", "affine.for"}); }};
  constexpr Need kForall{"an scf.forall",
                         [](mlir::Operation *op) { return isNamed(op, {"scf.forall"}); }};
  constexpr Need kIsolated{
      "an op that is isolated from above, such as a function",
      [](mlir::Operation *op) { return op->mightHaveTrait<mlir::OpTrait::IsIsolatedFromAbove>(); }};
  static const llvm::StringMap<Need> kNeeds{
      {"transform.structured.tile_using_for", kTileable},
      {"transform.structured.tile_using_forall", kTileable},
      {"transform.structured.fuse", kTileable},
      {"transform.structured.convert_to_loops", kTileable},
      {"transform.structured.tile_reduction_using_for", kReducible},
      {"transform.structured.tile_reduction_using_forall", kReducible},
      {"transform.structured.decompose", kStructured},
      {"transform.structured.flatten_elementwise", kStructured},
      {"transform.structured.generalize", kStructured},
      {"transform.structured.multitile_sizes", kStructured},
      {"transform.structured.pack", kStructured},
      {"transform.structured.pad", kStructured},
      {"transform.structured.promote", kStructured},
      {"transform.structured.scalarize", kStructured},
      {"transform.structured.specialize", kStructured},
      {"transform.structured.split", kStructured},
      {"transform.structured.split_reduction", kStructured},
      {"transform.structured.interchange",
       {"a linalg.generic, which generalize makes",
        [](mlir::Operation *op) { return isNamed(op, {"linalg.generic"}); }}},
      {"transform.structured.vectorize_children_and_apply_patterns", kIsolated},
      {"transform.structured.hoist_redundant_vector_transfers",
       {"a func.func", [](mlir::Operation *op) { return isNamed(op, {"func.func"}); }}},
      {"transform.structured.rewrite_in_destination_passing_style",
       {"a tensor.from_elements, tensor.generate or tensor.pad",
        [](mlir::Operation *op) {
          return isNamed(op, {"tensor.from_elements", "tensor.generate", "tensor.pad"});
        },
        true}},
      {"transform.apply_registered_pass", kIsolated},
      {"transform.apply_licm", kLoop},
      {"transform.loop.hoist_loop_invariant_subsets", kLoop},
      {"transform.loop.coalesce", kFor},
      {"transform.loop.unroll", kFor},
      {"transform.loop.unroll_and_jam", kFor},
      {"transform.loop.forall_to_for", kForall},
      {"transform.loop.forall_to_parallel", kForall},
      {"transform.loop.outline",
       {"an op inside a function",
        [](mlir::Operation *op) {
          return op->getParentOfType<mlir::FunctionOpInterface>() != nullptr;
        },
        true}},
      {"transform.bufferization.one_shot_bufferize",
       {"a module or a function", isA<mlir::ModuleOp, mlir::FunctionOpInterface>}},
  };
  return kNeeds;
}

std::optional<Prediction> predict(RuleContext &context, const RunningStep &step) {
  auto found = needs().find(step.op->getName().getStringRef());
  if (found == needs().end())
    return std::nullopt;
  const Need &need = found->second;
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
    .watchRun = [](RuleContext &context) { return watchFor(context, predict); },
};

} // namespace tlsp

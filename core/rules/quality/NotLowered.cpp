#include "core/ir/ScriptOps.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Passes.h"
#include "core/rules/support/Wording.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace tlsp {

namespace {

/// A pass, and the ops that it takes on the way to LLVM.
struct Lowering {
  llvm::StringLiteral pass;
  /// Op names, or dialects with their dot, separated by blanks.
  llvm::StringLiteral takes;
  /// Ops that it makes, as in `takes`; one for each later pass that they need.
  llvm::StringLiteral leaves = "";
};

/// In the order in which they run. An op belongs to the first that takes it.
constexpr Lowering kLowerings[] = {
    {"one-shot-bufferize", "tensor. bufferization.to_tensor bufferization.to_buffer "
                           "bufferization.alloc_tensor bufferization.materialize_in_destination"},
    {"convert-bufferization-to-memref", "bufferization."},
    {"convert-linalg-to-loops", "linalg.", "scf.for"},
    {"lower-vector-multi-reduction", "vector.multi_reduction"},
    {"lower-vector-mask", "vector.mask"},
    {"convert-vector-to-scf", "vector.transfer_read vector.transfer_write", "scf.for"},
    {"expand-realloc", "memref.realloc", "scf.if"},
    {"expand-strided-metadata", "memref.subview memref.expand_shape memref.collapse_shape",
     "affine.apply memref.reinterpret_cast"},
    {"lower-affine", "affine.", "arith.addi"},
    {"convert-scf-to-cf", "scf.", "cf.br"},
    {"arith-expand", "arith.ceildivsi arith.ceildivui arith.floordivsi", "arith.addi"},
    {"convert-vector-to-llvm", "vector."},
    {"convert-math-to-llvm or convert-math-to-libm", "math."},
    {"convert-complex-to-llvm", "complex."},
    {"finalize-memref-to-llvm", "memref."},
    {"convert-func-to-llvm", "func."},
    {"convert-arith-to-llvm", "arith."},
    {"convert-cf-to-llvm", "cf."},
    {"convert-index-to-llvm", "index."},
    {"convert-ub-to-llvm", "ub."},
    {"reconcile-unrealized-casts", "builtin.unrealized_conversion_cast"},
};

/// Null for an op that is at its target, or of which we know no lowering.
const Lowering *loweringOf(llvm::StringRef name) {
  for (const Lowering &lowering : kLowerings)
    for (llvm::StringRef taken : llvm::split(lowering.takes, ' '))
      if (taken.ends_with(".") ? name.starts_with(taken) : name == taken)
        return &lowering;
  return nullptr;
}

std::vector<std::string> passesFor(const std::vector<NameCount> &left) {
  std::set<const Lowering *> needed{loweringOf("builtin.unrealized_conversion_cast")};
  for (const NameCount &entry : left)
    needed.insert(loweringOf(entry.name));
  std::vector<std::string> passes;
  for (const Lowering &lowering : kLowerings) {
    if (!needed.contains(&lowering))
      continue;
    passes.push_back(lowering.pass.str());
    for (llvm::StringRef made : llvm::split(lowering.leaves, ' '))
      needed.insert(loweringOf(made));
  }
  return passes;
}

bool isInLlvm(mlir::Operation *op) { return op->getName().getDialectNamespace() == "llvm"; }

class NotLoweredObserver : public RuleObserver {
public:
  using RuleObserver::RuleObserver;

  void afterStep(const RunningStep &step, const StepResult &result) override {
    if (step.matcher || !isLoweringStep(step.op))
      return;
    last = step.op;
    for (mlir::Operation *op : result.created) {
      madeLlvm |= isInLlvm(op);
      meansToFinish |= isInLlvm(op) && isDefinition(op);
    }
    meansToFinish |= madeLlvm && passNameOf(step.op) == "reconcile-unrealized-casts";
  }

  void afterRun(const RunSummary &summary) override {
    if (!meansToFinish || summary.status != RunStatus::Applied ||
        last->hasAttr("partial_conversion"))
      return;
    OpCounts counts;
    llvm::DenseMap<mlir::OperationName, mlir::Operation *> examples;
    context.program.payload()->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *function) {
      if (isScriptOp(function))
        return mlir::WalkResult::skip();
      if (!isDefinition(function))
        return mlir::WalkResult::advance();
      if (isBeingLowered(function))
        function->walk([&](mlir::Operation *op) {
          if (isInLlvm(op))
            return;
          counts.add(op->getName().getStringRef());
          examples.try_emplace(op->getName(), op);
        });
      return mlir::WalkResult::skip();
    });
    std::vector<NameCount> left = counts.sorted();
    std::erase_if(left, [](const NameCount &entry) { return !loweringOf(entry.name); });
    std::ranges::stable_sort(left, {},
                             [](const NameCount &entry) { return loweringOf(entry.name); });
    if (left.empty())
      return;
    Finding finding{rule::kNotLowered, Severity::Warning, source.nameSpan(last),
                    concat("the lowering to LLVM ends with ", listOf(left), " left; run ",
                           llvm::join(passesFor(left), ", then "))};
    for (const NameCount &entry : llvm::ArrayRef(left).take_front(3))
      relate(finding,
             source.span(examples[mlir::OperationName(entry.name, last->getContext())]->getLoc()),
             concat("one ", entry.name, " comes from here"));
    context.report(last, std::move(finding));
  }

private:
  static bool isDefinition(mlir::Operation *op) {
    auto function = llvm::dyn_cast<mlir::FunctionOpInterface>(op);
    return function && !function.isExternal();
  }

  /// A script may lower some functions and keep others.
  static bool isBeingLowered(mlir::Operation *function) {
    return function
        ->walk([](mlir::Operation *op) {
          return isInLlvm(op) ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
        })
        .wasInterrupted();
  }

  /// The last lowering step.
  mlir::Operation *last = nullptr;
  bool madeLlvm = false;
  /// Whether the script goes all the way, unlike one that converts a single dialect.
  bool meansToFinish = false;
};

} // namespace

#define TLSP_PASS_LINE(result, pass, operand)                                                      \
  "    " result " = transform.apply_registered_pass \"" pass "\" to " operand "\n"                 \
  "      : (!transform.any_op) -> !transform.any_op\n"
#define TLSP_LOWERING_EXAMPLE(lines)                                                               \
  "module attributes {transform.with_named_sequence} {\n"                                          \
  "  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) "   \
  "{\n"                                                                                            \
  "    %code = transform.structured.match attributes {sym_name = \"code\"} in %root\n"             \
  "      : (!transform.any_op) -> !transform.any_op\n" lines "    transform.yield\n  }\n}\n"       \
  "module @code {\n"                                                                               \
  "  func.func @twice(%i: index) -> index {\n"                                                     \
  "    %j = affine.apply affine_map<(i) -> (2 * i)>(%i)\n"                                         \
  "    return %j : index\n"                                                                        \
  "  }\n"                                                                                          \
  "}\n"

extern const Rule kNotLoweredRule{
    .id = rule::kNotLowered,
    .severity = Severity::Warning,
    .summary = "A lowering to LLVM leaves ops or casts of other dialects.",
    .explanation =
        "Conversion passes skip what they cannot take, and succeed; the error comes later, from "
        "`mlir-translate` or the JIT. The finding is on the last lowering step, and lists what is "
        "left and the passes that take it, in order. A script counts as lowering to LLVM once it "
        "has made an `llvm.func` with a body, or has reconciled casts after making LLVM ops.",
    .broken = TLSP_LOWERING_EXAMPLE(TLSP_PASS_LINE("%llvm", "convert-to-llvm", "%code")),
    .repaired = TLSP_LOWERING_EXAMPLE(TLSP_PASS_LINE("%arith", "lower-affine", "%code")
                                          TLSP_PASS_LINE("%llvm", "convert-to-llvm", "%arith")),
    .watchRun = makeObserver<NotLoweredObserver>,
};

} // namespace tlsp

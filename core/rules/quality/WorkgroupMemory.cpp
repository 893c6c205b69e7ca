#include "core/ir/ScriptOps.h"
#include "core/rules/quality/ResultObserver.h"
#include "core/rules/support/Example.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/SetVector.h"

namespace tlsp {

namespace {

namespace gpu = mlir::gpu;
namespace memref = mlir::memref;

bool isWorkgroupAlloc(mlir::Operation *op) {
  if (!llvm::isa_and_present<memref::AllocOp, memref::AllocaOp>(op))
    return false;
  auto type = llvm::dyn_cast<mlir::MemRefType>(op->getResult(0).getType());
  return type && gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(type);
}

bool isKernel(mlir::Operation *op) { return llvm::isa<gpu::LaunchOp, gpu::GPUFuncOp>(op); }

/// The kernel that holds the op, or that uses its result or a view of that; else null.
mlir::Operation *kernelOf(mlir::Operation *op) {
  for (mlir::Operation *around = op; around; around = around->getParentOp())
    if (isKernel(around))
      return around;
  if (isWorkgroupAlloc(op) || llvm::isa<mlir::ViewLikeOpInterface>(op))
    for (mlir::Operation *user : op->getUsers())
      if (mlir::Operation *kernel = kernelOf(user))
        return kernel;
  return nullptr;
}

/// Those that the kernel uses, wherever they lie.
llvm::SetVector<mlir::Operation *> workgroupAllocsOf(mlir::Operation *kernel) {
  llvm::SetVector<mlir::Operation *> allocs;
  kernel->walk([&](mlir::Operation *op) {
    for (mlir::Value buffer : op->getOperands()) {
      while (auto view = buffer.getDefiningOp<mlir::ViewLikeOpInterface>())
        buffer = view.getViewSource();
      if (isWorkgroupAlloc(buffer.getDefiningOp()))
        allocs.insert(buffer.getDefiningOp());
    }
  });
  return allocs;
}

class WorkgroupMemoryObserver : public ResultObserver {
public:
  explicit WorkgroupMemoryObserver(RuleContext &context)
      : ResultObserver(context, [](mlir::Operation *op) {
          return llvm::isa<gpu::LaunchOp>(op) || isWorkgroupAlloc(op);
        }) {}

  /// The fault comes with the later of a launch and its memory.
  void afterStep(const RunningStep &step, const StepResult &result) override {
    ResultObserver::afterStep(step, result);
    for (mlir::Operation *op : result.created)
      if (isWorkgroupAlloc(op) && !kernelOf(op))
        early.insert(step.op);
  }

private:
  /// A launch has the location of its function, as the memory that `promote` made may have.
  bool isOrigin(mlir::Operation *step) const override {
    return isTransformOp(step, "gpu.map_forall_to_blocks") || ResultObserver::isOrigin(step);
  }

  void judge(mlir::Operation *maker, llvm::ArrayRef<mlir::Operation *> ops) override {
    for (mlir::Operation *op : ops)
      if (mlir::Operation *kernel = kernelOf(op);
          kernel && (kernel == op || !early.contains(maker)) && judged.insert(kernel).second)
        check(maker, kernel);
  }

  void check(mlir::Operation *maker, mlir::Operation *kernel) {
    std::uint64_t bytes = 0;
    auto count = [&](mlir::Value buffer) {
      bytes = llvm::SaturatingAdd(bytes, bytesOf(buffer.getType()).value_or(0));
    };
    auto launch = llvm::dyn_cast<gpu::LaunchOp>(kernel);
    llvm::for_each(launch ? launch.getWorkgroupAttributions()
                          : llvm::cast<gpu::GPUFuncOp>(kernel).getWorkgroupAttributions(),
                   count);
    mlir::Operation *outside = nullptr;
    for (mlir::Operation *alloc : workgroupAllocsOf(kernel)) {
      count(alloc->getResult(0));
      outside = kernel->isAncestor(alloc) ? outside : alloc;
    }
    std::uint64_t budget = context.program.inputs.settings.workgroupKilobytes << 10U;
    std::vector<std::string> faults;
    if (outside)
      faults.push_back(concat(
          "leaves the workgroup memory ", outside->getResult(0).getType(),
          " allocated outside the gpu.launch that uses it, where the host would allocate it; "
          "allocate it inside, as promote does with memory_space in place of mapping"));
    if (bytes > budget)
      faults.push_back(concat("makes a kernel that needs ", bytesText(bytes),
                              " of workgroup memory, over the budget of ", bytesText(budget),
                              "; take smaller tiles, or set workgroup-memory"));
    if (!faults.empty())
      warn(rule::kWorkgroupMemory, maker, outside ? outside : kernel,
           llvm::join(faults, ". It also "));
  }

  /// The steps that made workgroup memory before there was a kernel for it.
  llvm::DenseSet<mlir::Operation *> early;
  llvm::DenseSet<mlir::Operation *> judged;
};

} // namespace

#define TLSP_WORKGROUP_EXAMPLE(place)                                                              \
  TLSP_PAYLOAD_EXAMPLE(                                                                            \
      "linalg.matmul",                                                                             \
      "    %tile, %grid = transform.structured.tile_using_forall %op tile_sizes [32]\n"            \
      "      (mapping = [#gpu.block<x>])\n"                                                        \
      "      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)\n"                    \
      "    %shared = transform.structured.promote %tile\n"                                         \
      "      {operands_to_promote = [0], " place "}\n"                                             \
      "      : (!transform.any_op) -> !transform.any_op\n"                                         \
      "    %launch = transform.gpu.map_forall_to_blocks %grid generate_gpu_launch\n"               \
      "      : (!transform.any_op) -> !transform.any_op\n",                                        \
      TLSP_EXAMPLE_BUFFERS)

extern const Rule kWorkgroupMemoryRule{
    .id = rule::kWorkgroupMemory,
    .severity = Severity::Warning,
    .summary = "Workgroup memory is allocated outside its `gpu.launch`, or is over the budget.",
    .explanation =
        "`promote` with a `mapping` allocates at the top of the function, and a launch that is "
        "made "
        "around a loop leaves that on the host. The budget is 48 KB for a kernel, the limit of "
        "static "
        "shared memory in CUDA. `// transform-lsp: workgroup-memory=KB` or the setting "
        "`workgroupMemory` states another. Allocations of static size and the kernel's workgroup "
        "attributions count.",
    .broken = TLSP_WORKGROUP_EXAMPLE("mapping = [#gpu.memory_space<workgroup>]"),
    .repaired = TLSP_WORKGROUP_EXAMPLE("memory_space = #gpu.address_space<workgroup>"),
    .watchRun = makeObserver<WorkgroupMemoryObserver>,
};

} // namespace tlsp

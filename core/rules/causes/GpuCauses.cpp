#include "core/rules/causes/Preconditions.h"
#include "core/rules/support/Wording.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tlsp {

namespace {

namespace gpu = mlir::gpu;
namespace scf = mlir::scf;

/// What a step maps loops to.
struct GpuLevel {
  const char *unit;
  /// The attribute that says how many there are.
  const char *dimensions;
  bool isBlocks;
};
constexpr GpuLevel kBlocks{"block", "grid_dims", true};
constexpr GpuLevel kThreads{"thread", "block_dims", false};

std::int64_t productOf(llvm::ArrayRef<std::int64_t> sizes) {
  std::int64_t product = 1;
  for (std::int64_t size : sizes)
    if (llvm::MulOverflow(product, size, product))
      return std::numeric_limits<std::int64_t>::max();
  return product;
}

std::string whyTooFewUnits(const Attempt &attempt, scf::ForallOp loop, const GpuLevel &level) {
  llvm::SmallVector<std::int64_t> available = attempt.integers(level.dimensions);
  llvm::SmallVector<mlir::DeviceMappingAttrInterface> mappings = loop.getDeviceMappingAttrs();
  if (available.size() != 3 || mappings.empty())
    return "";
  // A warpgroup has four warps.
  std::int64_t warps = llvm::isa<gpu::GPUWarpgroupMappingAttr>(mappings.front()) ? 4
                       : llvm::isa<gpu::GPUWarpMappingAttr>(mappings.front())    ? 1
                                                                                 : 0;
  std::int64_t width = warps == 0 ? 1 : productOf({warps, attempt.integer("warp_size", 32)});
  auto lack = [&](std::int64_t needed, llvm::StringRef where, std::int64_t given) {
    return concat("an scf.forall of ", bracketed(loop.getStaticUpperBound()), " needs ", needed,
                  " ", level.unit, "s", where, ", but ", level.dimensions, " = ",
                  bracketed(available), " gives only ", given,
                  "; raise that, or take larger tiles");
  };
  if (mappings.front().isLinearMapping()) {
    std::int64_t needed = productOf({productOf(loop.getStaticUpperBound()), width});
    return needed > productOf(available) ? lack(needed, "", productOf(available)) : "";
  }
  for (auto [mapping, size] : llvm::zip(mappings, loop.getStaticUpperBound())) {
    auto axis = static_cast<std::size_t>(mapping.getMappingId());
    std::int64_t needed = productOf({size, axis == 0 ? width : 1});
    if (axis < available.size() && needed > available[axis])
      return lack(needed, concat(" along ", "xyz"[axis]), available[axis]);
  }
  return "";
}

std::string whyNotMapped(const Attempt &attempt, scf::ForallOp loop, const GpuLevel &level) {
  llvm::SmallVector<mlir::DeviceMappingAttrInterface> mappings = loop.getDeviceMappingAttrs();
  if (!loop.getMapping())
    return concat("an scf.forall in it has no mapping; give the step that tiled it one, such as "
                  "(mapping = [#gpu.",
                  level.unit, "<x>])");
  for (mlir::DeviceMappingAttrInterface mapping : mappings)
    if (llvm::isa<gpu::GPUBlockMappingAttr>(mapping) != level.isBlocks)
      return concat("an scf.forall in it is mapped to ", mapping,
                    level.isBlocks ? ", but the outermost one needs #gpu.block"
                                   : "; apply map_forall_to_blocks first");
  if (!loop.isNormalized())
    return "an scf.forall in it does not start at 0 with the step 1";
  if (loop.getNumResults() != 0)
    return "an scf.forall in it is on tensors; bufferize first";
  if (mlir::ShapedType::isDynamicShape(loop.getStaticUpperBound()))
    return "an scf.forall in it has a dynamic trip count; tile with num_threads, or by sizes that "
           "divide the op";
  return whyTooFewUnits(attempt, loop, level);
}

std::string whyNotMappedToBlocks(const Attempt &attempt) {
  if (!attempt.flag("generate_gpu_launch") && !llvm::isa<gpu::LaunchOp>(attempt.target))
    return "it is no gpu.launch; add generate_gpu_launch to have one made";
  llvm::SmallVector<scf::ForallOp> outermost;
  attempt.target->walk([&](scf::ForallOp loop) {
    if (!loop->getParentOfType<scf::ForallOp>())
      outermost.push_back(loop);
  });
  if (outermost.empty())
    return "it holds no scf.forall; make one with tile_using_forall and a #gpu.block mapping";
  if (outermost.size() > 1)
    return concat("it holds ", outermost.size(),
                  " outermost scf.forall, and a launch takes one; fuse them, or apply the step to "
                  "each loop");
  return whyNotMapped(attempt, outermost.front(), kBlocks);
}

std::string whyNotMappedToThreads(const Attempt &attempt) {
  constexpr std::int64_t kMostThreads = 1024;
  constexpr std::int64_t kMostAlongZ = 64;
  if (!llvm::isa<gpu::LaunchOp>(attempt.target))
    return whyNotOneOf(attempt, {"gpu.launch"}, "pass the result of map_forall_to_blocks");
  llvm::SmallVector<std::int64_t> block = attempt.integers("block_dims");
  if (block.size() != 3)
    return "block_dims needs three sizes, for x, y and z";
  if (productOf(block) > kMostThreads || block.back() > kMostAlongZ)
    return concat("block_dims = ", bracketed(block), " makes ", productOf(block),
                  " threads, and a block has at most ", kMostThreads, ", and ", kMostAlongZ,
                  " along z; take larger tiles");
  std::string why;
  attempt.target->walk([&](scf::ForallOp loop) {
    if (why.empty())
      why = whyNotMapped(attempt, loop, kThreads);
  });
  return why;
}

std::string whyMappingACopyCrashes(const Attempt &attempt) {
  return attempt.target->getName().getStringRef() == "linalg.copy" ? whyNotOnTensors(attempt) : "";
}

} // namespace

std::span<const Precondition> gpuPreconditions() {
  static constexpr Precondition kAll[] = {
      {"gpu.map_forall_to_blocks", whyNotMappedToBlocks},
      {"gpu.map_nested_forall_to_threads", whyNotMappedToThreads},
      {"structured.gpu.map_copy_to_threads", whyMappingACopyCrashes, Precondition::Breach::Crashes},
  };
  return kAll;
}

} // namespace tlsp

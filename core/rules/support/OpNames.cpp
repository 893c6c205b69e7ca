#include "core/rules/support/OpNames.h"

#include "core/source/Spelling.h"

#include <array>

namespace tlsp {

namespace {

constexpr std::string_view kSizesKeyword = "its sizes follow `tile_sizes`";
constexpr std::string_view kSwapped = "it returns the tiled op first and the loop second";
constexpr std::string_view kPattern = "it stands inside `transform.apply_patterns`";
constexpr std::string_view kKind = "the function is given as `kind=#linalg.elementwise_kind<...>`";
constexpr std::string_view kMaps = "the transposition is given by `indexing_maps`";
constexpr std::string_view kPosition = "the position follows the vector, as in `%v[%i]`";

constexpr auto kRenamedOps = std::to_array<RenamedOp>({
    {"transform.structured.tile", "transform.structured.tile_using_for", kSizesKeyword},
    {"transform.structured.tile_to_scf_for", "transform.structured.tile_using_for", kSizesKeyword},
    {"transform.structured.tile_to_forall_op", "transform.structured.tile_using_forall", kSwapped},
    {"transform.structured.tile_to_foreach_thread_op", "transform.structured.tile_using_forall",
     kSwapped},
    {"transform.structured.tile_reduction_using_scf",
     "transform.structured.tile_reduction_using_for", "it returns the loop last"},
    {"transform.structured.masked_vectorize", "transform.structured.vectorize"},
    {"transform.structured.hoist_redundant_tensor_subsets",
     "transform.loop.hoist_loop_invariant_subsets", "it takes the loops and returns nothing"},
    {"transform.structured.canonicalized_sequence", "transform.sequence",
     "canonicalization is asked for with `transform.apply_patterns`"},
    {"transform.loop.get_parent_for", "transform.get_parent_op",
     "it takes `op_name = \"scf.for\"`"},
    {"transform.get_closest_isolated_parent", "transform.get_parent_op",
     "it takes `isolated_from_above`"},
    {"transform.split_handles", "transform.split_handle", "its results give the count"},
    {"transform.test_print_remark_at_operand", "transform.debug.emit_remark_at"},
    {"transform.test_print_param", "transform.debug.emit_param_as_remark"},
    {"transform.gpu.map_foreach_to_blocks", "transform.gpu.map_forall_to_blocks",
     "the grid is given as `grid_dims = [...]`"},
    {"transform.gpu.map_nested_foreach_to_threads", "transform.gpu.map_nested_forall_to_threads",
     "the block is given as `block_dims = [...]`"},
    {"transform.vector.lower_vectors", "transform.apply_patterns",
     "each lowering is one `transform.apply_patterns.vector` op inside it"},
    {"transform.vector.apply_rank_reducing_subview_patterns",
     "transform.apply_patterns.vector.rank_reducing_subview_patterns", kPattern},
    {"transform.vector.apply_transfer_permutation_patterns",
     "transform.apply_patterns.vector.transfer_permutation_patterns", kPattern},
    {"transform.vector.lower_broadcast", "transform.apply_patterns.vector.lower_broadcast",
     kPattern},
    {"transform.vector.lower_contraction", "transform.apply_patterns.vector.lower_contraction",
     kPattern},
    {"transform.vector.lower_mask", "transform.apply_patterns.vector.lower_masks", kPattern},
    {"transform.vector.lower_masks", "transform.apply_patterns.vector.lower_masks", kPattern},
    {"transform.vector.lower_masked_transfers",
     "transform.apply_patterns.vector.lower_masked_transfers", kPattern},
    {"transform.vector.lower_multi_reduction",
     "transform.apply_patterns.vector.lower_multi_reduction", kPattern},
    {"transform.vector.lower_outerproduct", "transform.apply_patterns.vector.lower_outerproduct",
     kPattern},
    {"transform.vector.lower_shape_cast", "transform.apply_patterns.vector.lower_shape_cast",
     kPattern},
    {"transform.vector.lower_transfer", "transform.apply_patterns.vector.lower_transfer", kPattern},
    {"transform.vector.lower_transpose", "transform.apply_patterns.vector.lower_transpose",
     kPattern},
    {"transform.vector.materialize_masks", "transform.apply_patterns.vector.materialize_masks",
     kPattern},
    {"transform.vector.split_transfer_full_partial",
     "transform.apply_patterns.vector.split_transfer_full_partial", kPattern},
    {"transform.vector.transfer_to_scf", "transform.apply_patterns.vector.transfer_to_scf",
     kPattern},

    {"tensor.pack", "linalg.pack"},
    {"tensor.unpack", "linalg.unpack"},
    {"linalg.elemwise_unary", "linalg.elementwise", kKind},
    {"linalg.elemwise_binary", "linalg.elementwise", kKind},
    {"linalg.matmul_transpose_a", "linalg.matmul", kMaps},
    {"linalg.matmul_transpose_b", "linalg.matmul", kMaps},
    {"linalg.batch_matmul_transpose_a", "linalg.batch_matmul", kMaps},
    {"linalg.batch_matmul_transpose_b", "linalg.batch_matmul", kMaps},
    {"linalg.matmul_unsigned", "linalg.matmul", "it takes `cast = #linalg.type_fn<cast_unsigned>`"},
    {"linalg.init_tensor", "tensor.empty", "it takes only the dynamic sizes, in parentheses"},
    {"linalg.pad_tensor", "tensor.pad", "its region ends in `tensor.yield`"},
    {"arith.maxf", "arith.maximumf"},
    {"arith.minf", "arith.minimumf"},
    {"bufferization.to_memref", "bufferization.to_buffer",
     "its types are written `tensor<...> to memref<...>`"},
    {"scf.foreach_thread", "scf.forall", "it ends in `scf.forall.in_parallel`"},
    {"vector.splat", "vector.broadcast", "its types are written `f32 to vector<...>`"},
    {"vector.extractelement", "vector.extract", kPosition},
    {"vector.insertelement", "vector.insert", kPosition},
});

} // namespace

std::optional<RenamedOp> findRenamedOp(std::string_view name) {
  const auto *found = std::ranges::find(kRenamedOps, name, &RenamedOp::oldName);
  return found == kRenamedOps.end() ? std::nullopt : std::optional(*found);
}

std::string fullOpName(mlir::MLIRContext &context, const LoadProblem &problem) {
  llvm::StringRef name = problem.opName;
  if (!problem.inScript || name.empty() || name.starts_with("transform."))
    return name.str();
  std::string qualified = "transform." + name.str();
  bool leftOut = !name.contains('.') || context.isOperationRegistered(qualified);
  return leftOut ? qualified : name.str();
}

static std::optional<std::string> searchNearestOpName(mlir::MLIRContext &context,
                                                      llvm::StringRef name) {
  llvm::StringRef dialect = name.split('.').first;
  // Short dialect names lie close to each other by chance: `tt.load` is no typo of `ptr.load`.
  if (!context.getLoadedDialect(dialect)) {
    NearestName meant(dialect);
    for (std::string_view common : {"transform", "linalg", "tensor", "memref", "vector"})
      meant.consider(common);
    // `linalgx` extends `linalg`.
    if (!meant.best() || dialect.starts_with(*meant.best()))
      return std::nullopt;
    dialect = context.getLoadedDialect(*meant.best())->getNamespace();
  }
  NearestName nearest(name);
  // `getRegisteredOperationsByDialect` misses ops in MLIR 22.
  for (mlir::RegisteredOperationName op : context.getRegisteredOperations())
    if (op.getStringRef().starts_with(dialect))
      nearest.consider(op.getStringRef());
  return nearest.best();
}

std::optional<std::string> nearestOpName(mlir::MLIRContext &context, llvm::StringRef name) {
  // A job has one context, and a script may use one unknown op thousands of times.
  static llvm::StringMap<std::optional<std::string>> found;
  auto [entry, isNew] = found.try_emplace(name);
  if (isNew)
    entry->second = searchNearestOpName(context, name);
  return entry->second;
}

Fix renameOpEverywhere(const SourceFile &file, std::string_view oldName, std::string_view newName) {
  Fix fix{"Change to " + std::string(newName), false, {}};
  std::string quoted = '"' + std::string(oldName) + '"';
  for (std::size_t at = 0; (at = file.text().find(quoted, at)) != std::string::npos;
       at += quoted.size()) {
    auto begin = static_cast<Offset>(at + 1);
    fix.edits.push_back(
        {{begin, begin + static_cast<Offset>(oldName.size())}, std::string(newName)});
  }
  return fix;
}

} // namespace tlsp

#include "core/lifetime/Placement.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"

namespace tlsp::lifetime {
namespace {

using Where = Placement::Where;
constexpr const char *kKept = Placement::kKept;
constexpr const char *kLinalg = Placement::kLinalg;
constexpr llvm::StringLiteral kPrefix = "transform.";

Placement at(Where where, const char *names = "", unsigned operand = 0) {
  return {.where = where, .names = names, .operand = operand};
}
Placement beside(const char *names = "", unsigned operand = 0) {
  return at(Where::Beside, names, operand);
}
Placement inResult(int anchor, const char *names) {
  return {.where = Where::InResult, .names = names, .anchor = anchor};
}
Placement successor(Placement placement) {
  placement.succeeds = true;
  return placement;
}
Placement total(Placement placement) {
  placement.total = true;
  return placement;
}
Placement many(Placement placement) {
  placement.variadic = true;
  return placement;
}
/// The target as the step left it, or what the step put in its place.
Placement becomes(const char *names, unsigned operand = 0) {
  return successor(beside(names, operand));
}

using Table = llvm::StringMap<std::vector<Placement>>;

void addNavigation(Table &table) {
  table["cast"] = {total(at(Where::Same))};
  table["get_result"] = {at(Where::Same)};
  table["get_defining_op"] = {total(at(Where::Same))};
  table["get_operand"] = {at(Where::Producer)};
  table["get_producer_of_operand"] = {total(at(Where::Producer))};
  table["get_consumers_of_result"] = {at(Where::User)};
  table["irdl.collect_matching"] = {at(Where::Found)};
  table["match.structured.init"] = {at(Where::Producer)};
  table["match.structured.input"] = {at(Where::Producer)};
  table["sparse_tensor.match.sparse_inout"] = {at(Where::Same)};
  table["xegpu.get_desc_op"] = {at(Where::Producer, "xegpu.create_nd_tdesc")};
}

void addTiling(Table &table) {
  const Placement tile = successor(inResult(Placement::kLast, kKept));
  table["structured.tile_using_for"] = {total(tile), many(total(at(Where::LoopNest, "scf.for")))};
  table["structured.tile_using_forall"] = {total(tile), at(Where::LoopNest, "scf.forall")};
  table["structured.fuse"] = {tile, many(at(Where::LoopNest, "scf.for scf.forall"))};
  table["structured.gpu.map_copy_to_threads"] = {at(Where::LoopNest, "scf.forall"),
                                                 successor(inResult(0, kKept))};
  const Placement partial = successor(inResult(Placement::kLast, kLinalg));
  table["structured.tile_reduction_using_for"] = {many(beside("linalg.fill")), partial,
                                                  beside("linalg.reduce"), beside("scf.for")};
  table["structured.tile_reduction_using_forall"] = {many(beside("linalg.fill")), partial,
                                                     beside("linalg.reduce"), beside("scf.forall")};
  Placement fused = successor(at(Where::Inside, kKept));
  fused.anchor = 1;
  table["structured.fuse_into_containing_op"] = {fused, at(Where::Same, "", 1)};
  table["structured.continuous_tile_sizes"] = {beside("affine.apply"), beside("affine.apply")};
  table["structured.multitile_sizes"] = {many(beside("affine.apply"))};
}

void addStructured(Table &table) {
  for (const char *name :
       {"hoist_redundant_vector_broadcasts", "hoist_redundant_vector_transfers", "promote",
        "scalarize", "split", "vectorize_children_and_apply_patterns"})
    table[std::string("structured.") + name] = {becomes(kKept)};
  for (const char *name : {"decompose", "flatten_elementwise", "pack", "pack_greedily",
                           "specialize", "transpose_conv2d", "transpose_matmul"})
    table[std::string("structured.") + name] = {becomes(kLinalg)};
  for (const char *name : {"decompose_interface", "decompose_winograd_op", "replace",
                           "rewrite_in_destination_passing_style", "winograd_conv2d"})
    table[std::string("structured.") + name] = {becomes("")};
  table["structured.generalize"] = {total(becomes("linalg.generic"))};
  table["structured.interchange"] = {becomes("linalg.generic")};
  table["structured.bufferize_to_allocation"] = {beside("memref.alloc memref.alloca"), beside()};
  table["structured.convert_conv2d_to_img2col"] = {beside("linalg.generic"), becomes("")};
  table["structured.convert_to_loops"] = {beside("scf.for")};
  table["structured.hoist_pad"] = {successor(at(Where::InFunction, "tensor.pad"))};
  table["structured.hoist_pad.build_packing_loop_nest"] = {at(Where::InFunction)};
  table["structured.insert_slice_to_copy"] = {at(Where::InFunction, "linalg.copy")};
  table["structured.linalg_copy_to_memref"] = {becomes("memref.copy")};
  table["structured.lower_pack"] = {beside("tensor.pad"), beside("tensor.expand_shape"),
                                    beside("linalg.transpose")};
  table["structured.lower_unpack"] = {beside("tensor.empty"), beside("linalg.transpose"),
                                      beside("tensor.collapse_shape"),
                                      beside("tensor.extract_slice")};
  table["structured.pack_transpose"] = {becomes("linalg.generic", 1), becomes("linalg.pack"),
                                        beside("linalg.unpack")};
  table["structured.pad"] = {becomes(kKept), beside("tensor.pad"),
                             beside("bufferization.materialize_in_destination linalg.copy")};
  table["structured.pad_tiling_interface"] = {becomes(kKept), beside("tensor.pad")};
  table["structured.promote_tensor"] = {at(Where::InFunction)};
  table["structured.split_reduction"] = {beside("tensor.empty bufferization.alloc_tensor"),
                                         beside("linalg.fill"), becomes("linalg.generic"),
                                         beside("linalg.generic")};
}

void addLoops(Table &table) {
  table["loop.coalesce"] = {becomes(kKept)};
  table["loop.forall_to_for"] = {many(successor(at(Where::LoopNest, "scf.for")))};
  table["loop.forall_to_parallel"] = {many(becomes("scf.parallel"))};
  table["loop.parallel_for_to_nested_fors"] = {many(becomes("scf.for"))};
  table["loop.fuse_sibling"] = {becomes(kKept, 1)};
  table["loop.outline"] = {at(Where::InModule, "func.func"), beside("func.call")};
  table["loop.peel"] = {becomes("scf.for"), beside("scf.for")};
  table["loop.pipeline"] = {becomes("scf.for")};
  table["nvgpu.pipeline_shared_memory_copies"] = {becomes("scf.for")};
}

void addOthers(Table &table) {
  table["apply_registered_pass"] = {total(becomes(kKept))};
  table["bufferization.one_shot_bufferize"] = {becomes(kKept)};
  table["bufferization.empty_tensor_to_alloc_tensor"] = {becomes("bufferization.alloc_tensor")};
  table["func.cast_and_call"] = {beside("func.call")};
  for (const char *name : {"func.deduplicate_func_args", "func.replace_func_signature"})
    table[name] = {becomes(kKept), inResult(0, "func.func")};
  table["gpu.map_forall_to_blocks"] = {becomes("gpu.launch")};
  table["gpu.map_nested_forall_to_threads"] = {becomes(kKept)};
  table["memref.alloca_to_global"] = {becomes("memref.get_global"),
                                      at(Where::InModule, "memref.global")};
  table["memref.make_loop_independent"] = {becomes("")};
  table["memref.multibuffer"] = {becomes("memref.alloc")};
  table["nvgpu.create_async_groups"] = {becomes(kKept)};
  table["tensor.make_loop_independent"] = {becomes("")};
  table["xegpu.convert_layout"] = {at(Where::InFunction, "xegpu.convert_layout")};
  table["xegpu.insert_prefetch"] = {at(Where::InFunction, "xegpu.create_nd_tdesc")};
  table["xegpu.set_desc_layout"] = {becomes(kKept)};
}

void addParameters(Table &table) {
  for (const char *name :
       {"dlti.query", "get_type", "match.structured.classify_contraction_dims",
        "match.structured.classify_convolution_dims", "match.structured.dim",
        "match.structured.elemental_bitwidth", "match.structured.num_inits",
        "match.structured.num_inputs", "match.structured.rank", "num_associations",
        "param.constant", "smt.constrain_params", "tune.knob"})
    table[name] = {many(at(Where::Unrelated))};
}

/// The results of these depend on attributes, regions or callees. ScriptWalker follows them.
void addFollowed(Table &table) {
  for (const char *name :
       {"alternatives", "collect_matching", "foreach", "foreach_match", "get_parent_op", "include",
        "match.structured", "match.structured.result", "merge_handles", "pdl_match", "replicate",
        "select", "sequence", "split_handle", "structured.match", "tune.alternatives"})
    table[name] = {};
}

const Table &table() {
  static const Table kTable = [] {
    Table table;
    for (auto *add :
         {addNavigation, addTiling, addStructured, addLoops, addOthers, addParameters, addFollowed})
      add(table);
    return table;
  }();
  return kTable;
}

} // namespace

std::vector<Placement> resultPlacements(llvm::StringRef opName, unsigned results) {
  if (!hasResultModel(opName))
    return {};
  const std::vector<Placement> &entry = table().at(opName.drop_front(kPrefix.size()));
  std::vector<Placement> placements;
  if (results + 1 < entry.size())
    return {};
  for (const Placement &placement : entry)
    placements.insert(placements.end(), placement.variadic ? results + 1 - entry.size() : 1,
                      placement);
  return placements.size() == results ? placements : std::vector<Placement>();
}

bool hasResultModel(llvm::StringRef opName) {
  return opName.consume_front(kPrefix) && table().contains(opName);
}

bool takesWholeFunctions(llvm::StringRef opName) {
  return opName.consume_front(kPrefix) &&
         llvm::is_contained({"apply_registered_pass", "bufferization.one_shot_bufferize",
                             "structured.vectorize_children_and_apply_patterns"},
                            opName);
}

std::vector<std::string> modelledOps() {
  std::vector<std::string> names;
  for (const auto &entry : table())
    names.push_back(kPrefix.str() + entry.getKey().str());
  llvm::sort(names);
  return names;
}

} // namespace tlsp::lifetime

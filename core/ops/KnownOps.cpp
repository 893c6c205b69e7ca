#include "core/ops/KnownOps.h"

#include "llvm/ADT/StringMap.h"

namespace tlsp {
namespace {

using enum Placement::Where;
using Needs = Target::Kind;
constexpr const char *kKept = Placement::kKept;
constexpr const char *kLinalg = Placement::kLinalg;

constexpr Placement at(Placement::Where where, const char *names = "", unsigned operand = 0) {
  return {.where = where, .names = names, .operand = operand};
}
constexpr Placement beside(const char *names = "") { return at(Beside, names); }
constexpr Placement inResult(int anchor, const char *names) {
  return {.where = InResult, .names = names, .anchor = anchor};
}
constexpr Placement with(bool Placement::*flag, Placement placement) {
  placement.*flag = true;
  return placement;
}
constexpr Placement successor(Placement placement) { return with(&Placement::succeeds, placement); }
constexpr Placement total(Placement placement) { return with(&Placement::total, placement); }
constexpr Placement several(Placement placement) { return with(&Placement::several, placement); }
constexpr Placement many(Placement placement) { return with(&Placement::variadic, placement); }
constexpr Placement usually(Placement placement) { return with(&Placement::usualNames, placement); }
constexpr Placement wrappedIn(const char *wrapper, Placement placement) {
  placement.wrapper = wrapper;
  return placement;
}
constexpr Placement fedBy(const char *producers, Placement placement) {
  placement.producers = producers;
  return placement;
}
/// The target as the step left it, or what the step put in its place.
constexpr Placement becomes(const char *names, unsigned operand = 0) {
  return successor(at(Beside, names, operand));
}
constexpr Target trusted(Target target) {
  target.trusted = true;
  return target;
}

constexpr Placement kTile = successor(inResult(Placement::kLast, kKept));
constexpr Placement kPartial = wrappedIn("scf.for", successor(inResult(Placement::kLast, kLinalg)));
/// An operand that needs no padding keeps the `tensor.pad` that it has.
constexpr Placement kPads = with(&Placement::reuses, beside("tensor.pad"));
constexpr Placement kParameters = many(at(Unrelated));
constexpr bool kOnMemRefs = true;
constexpr Target kTileable{Needs::Tileable, "an op that can be tiled, such as a linalg op"};
constexpr Target kReduction{Needs::Reduction, "a reduction, such as a linalg op"};
constexpr Target kStructured{Needs::Structured, "a structured linalg op"};
constexpr Target kLoop{Needs::Loop, "a loop"};
constexpr Target kFor{Needs::Named, "an scf.for or affine.for", "scf.for affine.for"};
constexpr Target kForall{Needs::Named, "an scf.forall", "scf.forall"};
constexpr Target kIsolated{Needs::Isolated,
                           "an op that is isolated from above, such as a function"};

constexpr KnownOp kOps[] = {
    {.name = "alternatives",
     .followed = true,
     .takesWholeFunctions = true,
     .runsBody = true,
     .bodyFirst = true,
     .usual = "$scope `:` type($scope) (`->` type($results)^)? `{\n^bb0(§: "
              "!transform.any_op):\n\t¶\n}`"},
    {.name = "apply_conversion_patterns", .holds = OpRole::ConversionPattern, .bodyFirst = true},
    {.name = "apply_licm", .target = kLoop},
    {.name = "apply_patterns", .holds = OpRole::Pattern, .bodyFirst = true},
    {.name = "apply_registered_pass",
     .results = {total(becomes(kKept))},
     .target = kIsolated,
     .takesWholeFunctions = true,
     .usual = "`\"'canonicalize'\" to` $target `:` functional-type(operands, results)"},
    {.name = "bufferization.empty_tensor_to_alloc_tensor",
     .results = {becomes("bufferization.alloc_tensor")}},
    {.name = "bufferization.one_shot_bufferize",
     .results = {becomes(kKept)},
     .target = {Needs::ModuleOrFunction, "a module or a function"},
     .takesWholeFunctions = true},
    {.name = "cast", .results = {total(at(Same))}, .lacksArrow = true},
    {.name = "collect_matching", .followed = true},
    {.name = "dlti.query", .results = {kParameters}},
    {.name = "foreach",
     .followed = true,
     .runsBody = true,
     .bodyFirst = true,
     .usual = "$targets `:` type($targets) (`->` type($results)^)? `{\n^bb0(§: "
              "!transform.any_op):\n\t¶\n}`"},
    {.name = "foreach_match", .followed = true, .takesWholeFunctions = true},
    {.name = "func.cast_and_call",
     .results = {beside("func.call")},
     .holds = OpRole::TypeConverter,
     .usual = "`@'callee'` `'before'` $insertion_point `:` functional-type(operands, results)"},
    {.name = "func.deduplicate_func_args", .results = {becomes(kKept), inResult(0, "func.func")}},
    {.name = "func.replace_func_signature", .results = {becomes(kKept), inResult(0, "func.func")}},
    {.name = "get_consumers_of_result", .results = {at(User)}},
    {.name = "get_defining_op", .results = {total(at(Same))}},
    {.name = "get_operand", .results = {at(Producer)}},
    {.name = "get_parent_op", .followed = true},
    {.name = "get_producer_of_operand", .results = {total(at(Producer))}},
    {.name = "get_result", .followed = true},
    {.name = "get_type", .results = {kParameters}},
    {.name = "gpu.map_forall_to_blocks",
     .results = {successor(at(Launch, "gpu.launch"))},
     .takesWholeFunctions = true},
    {.name = "gpu.map_nested_forall_to_threads", .results = {becomes(kKept)}},
    {.name = "include",
     .followed = true,
     .usual = "`@'sequence' failures('propagate') (` operands `)` `:` functional-type(operands, "
              "results)"},
    {.name = "irdl.collect_matching", .results = {at(Found)}, .holds = OpRole::Payload},
    {.name = "loop.coalesce", .results = {becomes(kKept)}, .target = kFor},
    {.name = "loop.forall_to_for",
     .results = {many(successor(at(LoopNest, "scf.for")))},
     .target = kForall},
    {.name = "loop.forall_to_parallel",
     .results = {many(becomes("scf.parallel"))},
     .target = kForall},
    {.name = "loop.fuse_sibling", .results = {becomes(kKept, 1)}},
    {.name = "loop.hoist_loop_invariant_subsets", .target = kLoop},
    {.name = "loop.outline",
     .results = {at(InModule, "func.func"), wrappedIn("scf.execute_region", beside("func.call"))},
     .target = trusted({Needs::InFunction, "an op inside a function"})},
    {.name = "loop.parallel_for_to_nested_fors", .results = {many(becomes("scf.for"))}},
    {.name = "loop.peel", .results = {becomes("scf.for"), beside("scf.for")}},
    {.name = "loop.pipeline", .results = {becomes("scf.for")}},
    {.name = "loop.unroll", .target = kFor},
    {.name = "loop.unroll_and_jam", .target = kFor},
    {.name = "match.structured",
     .followed = true,
     .runsBody = true,
     .usual = "$current `:` custom<SemiFunctionType>(type($current), type($outputs)) `{\n^bb0(§: "
              "!transform.any_op):\n\t¶\n}`"},
    {.name = "match.structured.classify_contraction_dims", .results = {kParameters}},
    {.name = "match.structured.classify_convolution_dims", .results = {kParameters}},
    {.name = "match.structured.dim", .results = {kParameters}},
    {.name = "match.structured.elemental_bitwidth", .results = {kParameters}},
    {.name = "match.structured.init", .results = {at(Producer)}},
    {.name = "match.structured.input", .results = {at(Producer)}},
    {.name = "match.structured.num_inits", .results = {kParameters}},
    {.name = "match.structured.num_inputs", .results = {kParameters}},
    {.name = "match.structured.rank", .results = {kParameters}},
    {.name = "match.structured.result", .followed = true},
    {.name = "match.structured.yield", .usual = "attr-dict"},
    {.name = "memref.alloca_to_global",
     .results = {becomes("memref.get_global"), at(InModule, "memref.global")}},
    {.name = "memref.make_loop_independent",
     .results = {becomes("memref.alloca memref.subview")},
     .changesOthers = true},
    {.name = "memref.multibuffer", .results = {becomes("memref.alloc")}, .changesOthers = true},
    {.name = "merge_handles", .followed = true, .lacksArrow = true},
    {.name = "named_sequence",
     .runsBody = true,
     .bodyFirst = true,
     .format =
         "$sym_name `(` `arguments` `)` (`->` `(` `results` `)`)? attr-dict-with-keyword $body",
     .usual = "`@'name'(%'root': !transform.any_op {transform.'readonly'}) "
              "{\n\t¶\n\ttransform.yield\n}`"},
    {.name = "num_associations", .results = {kParameters}},
    {.name = "nvgpu.create_async_groups", .results = {becomes(kKept)}, .takesWholeFunctions = true},
    {.name = "nvgpu.pipeline_shared_memory_copies", .results = {becomes("scf.for")}},
    {.name = "param.constant", .results = {kParameters}, .usual = "`'0' : i64 ->` type($param)"},
    {.name = "pdl_match", .followed = true},
    {.name = "replicate", .followed = true, .lacksArrow = true},
    {.name = "select", .followed = true},
    {.name = "sequence",
     .followed = true,
     .runsBody = true,
     .bodyFirst = true,
     .usual =
         "(`->` type($results)^)? `failures('propagate') {\n^bb0(§: !transform.any_op):\n\t¶\n}`"},
    {.name = "smt.constrain_params", .results = {kParameters}, .holds = OpRole::Payload},
    {.name = "sparse_tensor.match.sparse_inout", .results = {at(Same)}},
    {.name = "split_handle", .followed = true},
    {.name = "structured.bufferize_to_allocation",
     .results =
         {Placement{.where = PartOfResult, .names = "memref.alloc memref.alloca", .anchor = 1},
          usually(
              at(Nest,
                 "arith.constant bufferization.materialize_in_destination bufferization.to_tensor "
                 "linalg.copy linalg.fill linalg.generic memref.alloc memref.alloca "
                 "memref.copy memref.dealloc memref.subview"))},
     .lacksArrow = true},
    {.name = "structured.continuous_tile_sizes",
     .results = {usually(beside("affine.apply affine.min arith.constant")),
                 beside("affine.apply")}},
    {.name = "structured.convert_conv2d_to_img2col",
     .results = {beside("linalg.generic"), becomes("tensor.expand_shape")}},
    {.name = "structured.convert_to_loops",
     .results = {at(Nest, "scf.for")},
     .target = {Needs::Tileable, "a linalg op on memrefs (bufferize first)", "", kOnMemRefs}},
    {.name = "structured.decompose", .results = {becomes(kLinalg)}, .target = kStructured},
    {.name = "structured.decompose_interface",
     .results = {several(usually(becomes("linalg.generic")))}},
    {.name = "structured.decompose_winograd_op",
     .results = {becomes("scf.for tensor.extract_slice")}},
    {.name = "structured.flatten_elementwise",
     .results = {becomes(kLinalg)},
     .target = kStructured},
    {.name = "structured.fuse",
     .results = {kTile, many(at(LoopNest, "scf.for scf.forall"))},
     .target = kTileable,
     .changesOthers = true,
     .tileSizes = "static_tile_sizes"},
    {.name = "structured.fuse_into_containing_op",
     .results = {several(successor({.where = Inside, .names = kKept, .anchor = 1})),
                 at(Same, "", 1)}},
    {.name = "structured.generalize",
     .results = {total(becomes("linalg.generic"))},
     .target = kStructured},
    {.name = "structured.gpu.map_copy_to_threads",
     .results = {at(LoopNest, "scf.forall"), successor(inResult(0, kKept))}},
    {.name = "structured.hoist_pad",
     .results = {wrappedIn("scf.for", successor(at(Hoisted, "tensor.pad")))},
     .changesOthers = true},
    {.name = "structured.hoist_pad.build_packing_loop_nest",
     .results = {at(Beside, "scf.for tensor.pad", 1)}},
    {.name = "structured.hoist_redundant_vector_broadcasts",
     .results = {becomes(kKept)},
     .takesWholeFunctions = true},
    {.name = "structured.hoist_redundant_vector_transfers",
     .results = {becomes(kKept)},
     .target = {Needs::Named, "a func.func", "func.func"},
     .takesWholeFunctions = true},
    {.name = "structured.insert_slice_to_copy", .results = {at(Producer, "linalg.copy")}},
    {.name = "structured.interchange",
     .results = {becomes("linalg.generic")},
     .target = {Needs::Named, "a linalg.generic, which generalize makes", "linalg.generic"}},
    {.name = "structured.linalg_copy_to_memref", .results = {becomes("memref.copy")}},
    {.name = "structured.lower_pack",
     .results = {beside("tensor.pad"), beside("tensor.expand_shape"), beside("linalg.transpose")}},
    {.name = "structured.lower_unpack",
     .results = {beside("tensor.empty"), beside("linalg.transpose"),
                 beside("tensor.collapse_shape"), beside("tensor.extract_slice")}},
    {.name = "structured.match",
     .followed = true,
     .usual = "`ops{[\"'linalg.matmul'\"]}` `in` $target `:` functional-type(operands, results)"},
    {.name = "structured.multitile_sizes",
     .results = {many(beside("affine.apply"))},
     .target = kStructured,
     .lacksArrow = true},
    {.name = "structured.pack",
     .results = {fedBy("linalg.pack", becomes(kLinalg))},
     .target = kStructured},
    {.name = "structured.pack_greedily", .results = {fedBy("linalg.pack", becomes(kLinalg))}},
    {.name = "structured.pack_transpose",
     .results = {fedBy("linalg.pack", becomes("linalg.generic", 1)), at(Near, "linalg.pack", 1),
                 beside("linalg.unpack")},
     .changesOthers = true},
    {.name = "structured.pad",
     .results = {fedBy("tensor.pad", becomes(kKept)), kPads,
                 beside("bufferization.materialize_in_destination linalg.copy")},
     .target = kStructured},
    {.name = "structured.pad_tiling_interface",
     .results = {fedBy("tensor.pad", becomes(kKept)), kPads}},
    {.name = "structured.promote",
     .results = {becomes(kKept)},
     .target = {Needs::Structured, "a structured linalg op on memrefs (bufferize first)", "",
                kOnMemRefs}},
    {.name = "structured.promote_tensor",
     .results = {beside("bufferization.alloc_tensor bufferization.materialize_in_destination")},
     .lacksArrow = true},
    {.name = "structured.replace", .followed = true, .holds = OpRole::Payload},
    {.name = "structured.rewrite_in_destination_passing_style",
     .results = {usually(becomes("linalg.copy linalg.generic tensor.insert tensor.insert_slice"))},
     .target = trusted({Needs::Named, "a tensor.from_elements, tensor.generate or tensor.pad",
                        "tensor.from_elements tensor.generate tensor.pad"})},
    {.name = "structured.scalarize",
     .results = {wrappedIn("scf.for", becomes(kKept))},
     .target = kStructured},
    {.name = "structured.specialize", .results = {becomes(kLinalg)}, .target = kStructured},
    {.name = "structured.split",
     .results = {several(becomes(kKept))},
     .target = kStructured,
     .lacksArrow = true,
     .format = "$target `after` ($dynamic_chunk_sizes^):($static_chunk_sizes)? attr-dict `:` "
               "type($target) (`,` type($dynamic_chunk_sizes)^)?",
     .usual = "$target `after` `'32'` `{dimension = '0'}` `:` type($target)"},
    {.name = "structured.split_reduction",
     .results = {beside("tensor.empty bufferization.alloc_tensor"), beside("linalg.fill"),
                 becomes("linalg.generic"), beside("linalg.generic")},
     .target = kStructured},
    {.name = "structured.tile_reduction_using_for",
     .results = {many(beside("linalg.fill")), kPartial, beside("linalg.reduce"), beside("scf.for")},
     .target = kReduction,
     .tileSizes = "tile_sizes"},
    {.name = "structured.tile_reduction_using_forall",
     .results = {many(beside("linalg.fill")), kPartial, beside("linalg.reduce"),
                 beside("scf.forall")},
     .target = kReduction,
     .numThreads = "num_threads",
     .tileSizes = "tile_sizes",
     .usual = "$target `by num_threads = ['0, 4']` `:` functional-type(operands, results)"},
    {.name = "structured.tile_using_for",
     .results = {total(kTile), many(total(at(LoopNest, "scf.for")))},
     .target = kTileable,
     .tileSizes = "static_sizes"},
    {.name = "structured.tile_using_forall",
     .results = {total(kTile), total(at(LoopNest, "scf.forall"))},
     .target = kTileable,
     .numThreads = "static_num_threads",
     .tileSizes = "static_tile_sizes",
     .usual = "$target `'tile_sizes' ['32']` `:` functional-type(operands, results)"},
    {.name = "structured.transpose_conv2d", .results = {becomes(kLinalg)}},
    {.name = "structured.transpose_matmul", .results = {becomes(kLinalg)}},
    {.name = "structured.vectorize",
     .vectorSizes = "static_vector_sizes",
     .usual = "$target `:` type($target)"},
    {.name = "structured.vectorize_children_and_apply_patterns",
     .results = {becomes(kKept)},
     .target = kIsolated,
     .takesWholeFunctions = true},
    {.name = "structured.winograd_conv2d",
     .results = {becomes("linalg.winograd_output_transform tensor.extract_slice")}},
    {.name = "tensor.make_loop_independent",
     .results = {becomes("tensor.empty tensor.extract_slice tensor.pad")}},
    {.name = "tune.alternatives", .followed = true, .runsBody = true},
    {.name = "tune.knob", .results = {kParameters}},
    {.name = "with_pdl_patterns",
     .bodyFirst = true,
     .usual = "`{\n^bb0(§: !transform.any_op):\n\t¶\n}`"},
    {.name = "xegpu.convert_layout", .results = {at(Near, "xegpu.convert_layout")}},
    {.name = "xegpu.get_desc_op", .results = {at(Producer, "xegpu.create_nd_tdesc")}},
    {.name = "xegpu.insert_prefetch", .results = {at(Near, "xegpu.create_nd_tdesc")}},
    {.name = "xegpu.set_desc_layout", .results = {becomes(kKept)}},
    {.name = "yield", .usual = "attr-dict"},
};

} // namespace

std::span<const KnownOp> knownOps() { return kOps; }

const KnownOp &knownOp(std::string_view name) {
  static constexpr KnownOp kUnknown;
  static const auto kByName = [] {
    llvm::StringMap<const KnownOp *> byName;
    for (const KnownOp &op : kOps)
      byName["transform." + std::string(op.name)] = &op;
    return byName;
  }();
  const KnownOp *op = kByName.lookup(name);
  return op ? *op : kUnknown;
}

std::vector<Placement> KnownOp::placeResults(unsigned count) const {
  std::span<const Placement> listed(results.begin(),
                                    std::ranges::find(results, NoResult, &Placement::where));
  std::vector<Placement> all;
  if (count + 1 >= listed.size())
    for (const Placement &placement : listed)
      all.insert(all.end(), placement.variadic ? count + 1 - listed.size() : 1, placement);
  return all.size() == count ? all : std::vector<Placement>();
}

} // namespace tlsp

"""The statements without regions that the generator draws, and the named sequences they call."""

from dataclasses import dataclass

# A kind is the generator's guess at what a handle holds. It steers the draw; no check relies on it.
LINALG = "matmul fill elementwise linalg"
FUNCTIONS = "function functions"
LOOPS = "for forall"
OPS = f"{FUNCTIONS} {LOOPS} {LINALG}"
# Most matches need a scope of exactly one op.
SCOPES = "root root root function function"

# The kinds of handles that may go stale when one of a kind is consumed.
INSIDE_LOOPS = f"{LOOPS} {LINALG} pad slice on_memrefs value other"
INVALIDATES = {
    "kernel": f"kernel functions {INSIDE_LOOPS}",
    "on_memrefs": "on_memrefs linalg other",
    "pad": "pad value other",
    "slice": "slice value other",
    "function": f"{FUNCTIONS} {INSIDE_LOOPS}",
    "functions": f"{FUNCTIONS} kernel {INSIDE_LOOPS}",
    "for": INSIDE_LOOPS,
    "forall": INSIDE_LOOPS,
    "matmul": "matmul linalg value other",
    "fill": "fill linalg value other",
    "elementwise": "elementwise linalg value other",
    "linalg": f"{LINALG} value other",
}


@dataclass(frozen=True)
class Step:
    """In `text`, `$read(KINDS)` and `$consume(KINDS)` are operands and `$any(A|B)` is a choice."""

    # Steps that need a rare kind of handle weigh more, since they seldom fit.
    weight: int
    # The kind of each result; `same` is that of the first operand.
    results: str
    text: str
    # The kind of ops that a callee finds and consumes by itself.
    consumes_unseen: str = ""


OP_TO_OP = " : (!op) -> !op"
OP_TO_TWO = " : (!op) -> (!op, !op)"
OP_TO_THREE = " : (!op) -> (!op, !op, !op)"
OP_TO_FOUR = " : (!op) -> (!op, !op, !op, !op)"
READ_LINALG = f"$read({LINALG})"
CONSUME_LINALG = f"$consume({LINALG})"
CONSUME_FUNCTIONS = f"$consume({FUNCTIONS})"
SIZE = "$any(4|8|12)"


def match(weight: int, result: str, what: str, scopes: str = SCOPES) -> Step:
    return Step(weight, result, f"structured.match {what} in $read({scopes}){OP_TO_OP}")


def parent(result: str, attributes: str, weight: int = 3) -> Step:
    return Step(weight, result, f"get_parent_op {READ_LINALG} {{{attributes}}}{OP_TO_OP}")


def include(results: str, callee: str, operand: str, consumes_unseen: str = "") -> Step:
    mode = "$any(propagate|propagate|suppress)"
    types = "!op" if results else "()"
    call = f"include {callee} failures({mode}) ({operand}) : (!op) -> {types}"
    return Step(3, results, call, consumes_unseen)


MATCHES = {
    "match matmul": match(8, "matmul", 'ops{["linalg.matmul"]}'),
    "match fill": match(4, "fill", 'ops{["linalg.fill"]}'),
    "match elementwise": match(5, "elementwise", 'ops{["linalg.$any(add|generic)"]}'),
    "match two names": match(2, "linalg", 'ops{["linalg.fill", "linalg.$any(matmul|add)"]}'),
    "match interface": match(3, "linalg", "interface{LinalgOp}"),
    "match in a loop": match(3, "linalg", "interface{LinalgOp}", LOOPS),
    "match loops": match(4, "for", 'ops{["scf.for"]}'),
    "match functions": match(2, "functions", 'ops{["func.func"]}', "root"),
    "match attributes": match(
        5, "function", 'ops{["func.func"]} attributes {sym_name = "$any(layer|repeat)"}', "root"
    ),
    "match the kernel": match(
        2, "kernel", 'ops{["func.func"]} attributes {sym_name = "kernel"}', "root"
    ),
    "match on memrefs": match(2, "on_memrefs", 'ops{["linalg.exp"]}', "root"),
    "match slices": match(3, "slice", 'ops{["tensor.insert_slice"]}', "for"),
    "collect_matching": Step(
        2, "matmul", f"collect_matching @is_matmul in $read(root {FUNCTIONS}){OP_TO_OP}"
    ),
}

NAVIGATION = {
    "parent function": parent("functions", 'op_name = "func.func", deduplicate'),
    "parent loop": parent("for", 'op_name = "scf.for", deduplicate$any(|, allow_empty_results)'),
    "nearest parent": parent("for", "deduplicate", 2),
    "parent with repeats": parent("functions", "isolated_from_above", 2),
    "get_producer_of_operand": Step(
        3, "fill", f"get_producer_of_operand $read(matmul)[2]{OP_TO_OP}"
    ),
    "get_consumers_of_result": Step(
        3, "linalg", f"get_consumers_of_result $read(fill matmul)[0]{OP_TO_OP}"
    ),
    "cast": Step(2, "same", f"cast $read({OPS}) : !op to !op"),
    "select": Step(
        2, "linalg", f'select "linalg.$any(matmul|fill|add|generic)" in {READ_LINALG}{OP_TO_OP}'
    ),
    "split_handle of one": Step(
        3,
        "same",
        f"split_handle $read(function matmul fill) {{pass_through_empty_handle = false}}{OP_TO_OP}",
    ),
    "split_handle with overflow": Step(
        3,
        "same same",
        f"split_handle $read(functions for elementwise linalg) {{overflow_result = 1}}{OP_TO_TWO}",
    ),
    "split_handle that pads": Step(
        2,
        "same same",
        f"split_handle $read({OPS}) {{fail_on_payload_too_small = false}}{OP_TO_TWO}",
    ),
    "merge_handles": Step(
        3,
        "linalg",
        f"merge_handles $any(deduplicate|deduplicate|) {READ_LINALG}, {READ_LINALG} : !op",
    ),
    "get_result": Step(6, "value", f"get_result {READ_LINALG}[0] : (!op) -> !value"),
    "get_operand": Step(3, "value", "get_operand $read(matmul elementwise)[2] : (!op) -> !value"),
    "get_defining_op": Step(18, "linalg", "get_defining_op $read(value) : (!value) -> !op"),
    "param.constant": Step(2, "param", "param.constant $any(0|4|8) : i64 -> !param"),
    "num_associations": Step(2, "param", f"num_associations $read({OPS}) : (!op) -> !param"),
    "num_associations of values": Step(
        12, "param", "num_associations $read(value) : (!value) -> !param"
    ),
    "annotate": Step(14, "", f'annotate $read({OPS} pad other) "seen" : !op'),
}

TRANSFORMATIONS = {
    "tile_using_for": Step(
        8,
        "same for",
        f"structured.tile_using_for {CONSUME_LINALG} tile_sizes [{SIZE}]{OP_TO_TWO}",
    ),
    "tile_using_for in two loops": Step(
        2,
        "same for for",
        f"structured.tile_using_for {CONSUME_LINALG} tile_sizes [12, {SIZE}]{OP_TO_THREE}",
    ),
    "tile_using_for by a parameter": Step(
        8,
        "same for",
        f"structured.tile_using_for {CONSUME_LINALG} tile_sizes [$read(param)]"
        " : (!op, !param) -> (!op, !op)",
    ),
    "tile_using_for by a parameter and a number": Step(
        6,
        "same for for",
        f"structured.tile_using_for {CONSUME_LINALG} tile_sizes [$read(param), 4]"
        " : (!op, !param) -> (!op, !op, !op)",
    ),
    "tile_using_for of a pad": Step(
        12, "pad for", f"structured.tile_using_for $consume(pad) tile_sizes [4]{OP_TO_TWO}"
    ),
    "scalarize": Step(2, "same", f"structured.scalarize {CONSUME_LINALG}{OP_TO_OP}"),
    "tile_using_forall": Step(
        3,
        "same forall",
        f"structured.tile_using_forall {CONSUME_LINALG} $any(tile_sizes|num_threads) [{SIZE}]"
        + OP_TO_TWO,
    ),
    "tile_reduction_using_for": Step(
        2,
        "fill linalg linalg for",
        "structured.tile_reduction_using_for $consume(matmul linalg) by tile_sizes = [0, 0, 4]"
        + OP_TO_FOUR,
    ),
    "tile_reduction_using_forall": Step(
        2,
        "fill linalg linalg forall",
        "structured.tile_reduction_using_forall $consume(matmul) by num_threads = [0, 0, 2]"
        " tile_sizes = [0, 0, 4]" + OP_TO_FOUR,
    ),
    "split_reduction": Step(
        2,
        "other fill linalg linalg",
        f"structured.split_reduction $consume(matmul linalg) {{split_factor = 4}}{OP_TO_FOUR}",
    ),
    "fuse": Step(2, "same for", f"structured.fuse {CONSUME_LINALG} tile_sizes [8]{OP_TO_TWO}"),
    "fuse_into_containing_op": Step(
        8,
        "same for",
        f"structured.fuse_into_containing_op $consume(fill fill matmul linalg) into $read({LOOPS})"
        " : (!op, !op) -> (!op, !op)",
    ),
    "generalize": Step(4, "linalg", f"structured.generalize {CONSUME_LINALG}{OP_TO_OP}"),
    "specialize": Step(2, "linalg", f"structured.specialize {CONSUME_LINALG}{OP_TO_OP}"),
    "pad": Step(
        3,
        "same pad other",
        f"structured.pad {CONSUME_LINALG} pad_to_multiple_of [$any(1|5|5)]"
        " {padding_dimensions = [0], padding_values = [0.0 : f32, 0.0 : f32, 0.0 : f32]}"
        + OP_TO_THREE,
    ),
    "hoist_pad": Step(8, "pad", f"structured.hoist_pad $consume(pad) by 1 loops{OP_TO_OP}"),
    "insert_slice_to_copy": Step(
        24, "linalg", f"structured.insert_slice_to_copy $consume(slice){OP_TO_OP}"
    ),
    "convert_to_loops": Step(
        12, "for", f"structured.convert_to_loops $consume(on_memrefs){OP_TO_OP}"
    ),
    "map_forall_to_blocks": Step(
        12, "other", f"gpu.map_forall_to_blocks $consume(kernel) generate_gpu_launch{OP_TO_OP}"
    ),
    "vectorize": Step(2, "", f"structured.vectorize {CONSUME_LINALG} : !op"),
    "vectorize_children_and_apply_patterns": Step(
        2, "same", f"structured.vectorize_children_and_apply_patterns {CONSUME_FUNCTIONS}{OP_TO_OP}"
    ),
    "hoist_redundant_vector_transfers": Step(
        2, "same", f"structured.hoist_redundant_vector_transfers {CONSUME_FUNCTIONS}{OP_TO_OP}"
    ),
    "loop.unroll": Step(6, "", "loop.unroll $consume(for) {factor = 2} : !op"),
    "loop.coalesce": Step(2, "for", f"loop.coalesce $consume(for){OP_TO_OP}"),
    "loop.outline": Step(
        2, "functions other", f'loop.outline $consume(for) {{func_name = "outlined"}}{OP_TO_TWO}'
    ),
    "loop.forall_to_for": Step(14, "for", f"loop.forall_to_for $consume(forall){OP_TO_OP}"),
    "apply_registered_pass": Step(
        6,
        "same",
        f'apply_registered_pass "$any(cse|canonicalize)" to {CONSUME_FUNCTIONS}{OP_TO_OP}',
    ),
    "apply_patterns": Step(
        4,
        "",
        f"apply_patterns to $read({FUNCTIONS}) {{ transform.apply_patterns."
        "$any(canonicalization|linalg.tiling_canonicalization) } : !op",
    ),
    "apply_cse": Step(2, "", f"apply_cse to $read({FUNCTIONS}) : !op"),
    "apply_licm": Step(2, "", "apply_licm to $read(for) : !op"),
}

CALLS = {
    "include that yields its argument": include("same", "@same", f"$read({OPS})"),
    "include that consumes": include("same", "@tile", CONSUME_LINALG),
    "include within include": include("for", "@tile_twice", CONSUME_LINALG),
    "include that consumes inside": include("", "@tile_fills", "$read(root function)", "fill"),
    "include that consumes around": include("", "@clean_around", READ_LINALG, "function"),
    "foreach_match": Step(
        3, "same matmul", f"foreach_match in {CONSUME_FUNCTIONS} @is_matmul -> @tile{OP_TO_TWO}"
    ),
}

STEPS = MATCHES | NAVIGATION | TRANSFORMATIONS | CALLS

LIBRARY = """\
transform.named_sequence @same(%any: !op {transform.readonly}) -> !op {
  transform.yield %any : !op
}
transform.named_sequence @is_matmul(%candidate: !op {transform.readonly}) -> !op {
  transform.match.operation_name %candidate ["linalg.matmul"] : !op
  transform.yield %candidate : !op
}
transform.named_sequence @tile(%target: !op {transform.consumed}) -> !op {
  %tiled, %loop = transform.structured.tile_using_for %target tile_sizes [8] : (!op) -> (!op, !op)
  transform.yield %tiled : !op
}
transform.named_sequence @tile_twice(%whole: !op {transform.consumed}) -> !op {
  %once = transform.include @tile failures(propagate) (%whole) : (!op) -> !op
  %twice, %inner = transform.structured.tile_using_for %once tile_sizes [4] : (!op) -> (!op, !op)
  transform.yield %inner : !op
}
transform.named_sequence @tile_fills(%scope: !op {transform.readonly}) {
  %fills = transform.structured.match ops{["linalg.fill"]} in %scope : (!op) -> !op
  %tiles, %rows = transform.structured.tile_using_for %fills tile_sizes [8] : (!op) -> (!op, !op)
  transform.yield
}
transform.named_sequence @clean_around(%child: !op {transform.readonly}) {
  %around = transform.get_parent_op %child {op_name = "func.func", deduplicate} : (!op) -> !op
  %clean = transform.apply_registered_pass "cse" to %around : (!op) -> !op
  transform.yield
}
""".splitlines()

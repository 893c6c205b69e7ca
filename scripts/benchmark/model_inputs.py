"""Inputs in the shapes of imported models and tuning libraries."""

from inputs import OP

TENSOR = "tensor<64x64xf32>"
READONLY = f"(%scope: {OP} {{transform.readonly}})"
TILE_SIZES = "tile_sizes [8]"


def layers(name: str, count: int, prologue: str = "") -> str:
    """A function in which each layer is a matmul and an add."""
    operands = f": {TENSOR}, {TENSOR}) outs(%w : {TENSOR}) -> {TENSOR}"
    body = "".join(
        f"  %m{n} = linalg.matmul ins(%x{n}, %w {operands}\n"
        f"  %x{n + 1} = linalg.add ins(%m{n}, %w {operands}\n"
        for n in range(count)
    )
    return (
        f"func.func @{name}(%x0: {TENSOR}, %w: {TENSOR}) -> {TENSOR} {{\n"
        f"{prologue}{body}  return %x{count} : {TENSOR}\n}}\n"
    )


def sequence(name: str, *statements: str) -> str:
    body = "".join(f"    {statement}\n" for statement in (*statements, "transform.yield"))
    return f"  transform.named_sequence @{name}{READONLY} {{\n{body}  }}\n"


def module(*members: str) -> str:
    return f"module attributes {{transform.with_named_sequence}} {{\n{''.join(members)}}}\n"


def entry(*statements: str) -> str:
    return sequence("__transform_main", *statements)


def find(handle: str, op: str) -> str:
    return f'{handle} = transform.structured.match ops{{["{op}"]}} in %scope : ({OP}) -> {OP}'


def tile(handle: str) -> str:
    return (
        f"%tile, %loop = transform.structured.tile_using_for {handle} {TILE_SIZES}"
        f" : ({OP}) -> ({OP}, {OP})"
    )


def include(name: str) -> str:
    return f"transform.include @{name} failures(propagate) (%scope) : ({OP}) -> ()"


TILE_ALL = (find("%matmuls", "linalg.matmul"), tile("%matmuls"))
CLEAN_UP = (
    find("%functions", "func.func"),
    f"transform.apply_patterns to %functions {{ transform.apply_patterns.canonicalization }} : {OP}",
)


def foreach_tiling(matmuls: int) -> str:
    loop = f"transform.foreach %matmuls : {OP} {{ ^bb0(%one: {OP}): {tile('%one')} }}"
    return layers("model", matmuls) + module(entry(TILE_ALL[0], loop))


def is_named(name: str) -> str:
    return f'transform.match.operation_name %scope ["{name}"] : {OP}'


def is_matmul_with_rows(rows: int) -> str:
    size = "!transform.param<i64>"
    return f"""{is_named("linalg.matmul")}
    transform.match.structured %scope : {OP} {{
    ^bb0(%op: {OP}):
      %rows = transform.match.structured.dim %op[0] : ({OP}) -> {size}
      %wanted = transform.param.constant {rows} : i64 -> {size}
      transform.match.param.cmpi eq %rows, %wanted : {size}
      transform.match.structured.yield
    }}"""


def matcher_library(matchers: int, ops: int, by_size: bool = False) -> str:
    """Each op is tried on every matcher, and only the last takes any."""
    refusing = (
        is_matmul_with_rows(100 + n) if by_size else is_named("linalg.fill")
        for n in range(matchers - 1)
    )
    definitions = [
        f"  transform.named_sequence @match{n}{READONLY} -> {OP} {{\n"
        f"    {test}\n    transform.yield %scope : {OP}\n  }}\n"
        for n, test in enumerate((*refusing, is_named("linalg.matmul")))
    ]
    pairs = ", ".join(f"@match{n} -> @tag" for n in range(matchers))
    return layers("model", ops // 2) + module(
        *definitions,
        sequence("tag", f'transform.annotate %scope "config" : {OP}'),
        entry(
            CLEAN_UP[0], f"%done = transform.foreach_match in %functions {pairs} : ({OP}) -> {OP}"
        ),
    )


def small_functions(count: int) -> str:
    return "".join(layers(f"f{n}", 4) for n in range(count))


def helper_runs_first(functions: int) -> str:
    return small_functions(functions) + module(
        sequence("helper", *TILE_ALL), entry(include("helper"), *CLEAN_UP)
    )


# It works on one function.
LAST_HELPER = sequence(
    "helper",
    f'%first = transform.structured.match attributes {{sym_name = "f0"}} in %scope : ({OP}) -> {OP}',
    find("%adds", "linalg.add").replace("%scope", "%first"),
    tile("%adds"),
)


def helper_runs_last(functions: int, helper: str) -> str:
    """`helper` is its definition, or its declaration."""
    tiling = (statement.replace(TILE_SIZES, "tile_sizes [4]") for statement in TILE_ALL)
    return small_functions(functions) + module(helper, entry(*tiling, *CLEAN_UP, include("helper")))


def hex_floats(digits: int) -> str:
    return "0000803F000000BF" * (digits // 16)


def inline_weights(megabytes: int) -> str:
    digits = megabytes << 20
    constant = f'dense<"0x{hex_floats(digits)}"> : tensor<{digits // 8}xf32>'
    return layers("model", 10, f"  %weights = arith.constant {constant}\n")


def resource_weights(megabytes: int) -> str:
    digits = megabytes << 20
    constant = f"dense_resource<weights> : tensor<{digits // 8}xf32>"
    blob = f'weights: "0x04000000{hex_floats(digits)}"'
    return (
        layers("model", 10, f"  %weights = arith.constant {constant}\n")
        + module(entry(*TILE_ALL))
        + f"{{-#\n  dialect_resources: {{ builtin: {{ {blob} }} }}\n#-}}\n"
    )


def many_sections(count: int) -> str:
    return "// -----\n".join([layers("f", 1) + module(entry(*TILE_ALL))] * count)


def one_split(results: int) -> str:
    types = ", ".join([OP] * results)
    split = f"%parts:{results} = transform.split_handle %matmuls : ({OP}) -> ({types})"
    uses = (
        f"%generic{n} = transform.structured.generalize %parts#{n} : ({OP}) -> {OP}"
        for n in range(results)
    )
    return module(entry(TILE_ALL[0], split, *uses))


DECLARATION = f"  transform.named_sequence private @helper{READONLY}\n"
LIBRARY_USER = "// transform-lsp: library=../library.mlir\n" + module(
    DECLARATION, entry(include("helper"))
)

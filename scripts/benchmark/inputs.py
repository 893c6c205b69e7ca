"""The files that the benchmarks run on."""

from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
MLP = (EXAMPLES / "mlp.mlir").read_text()
OP = "!transform.any_op"
OPS_PER_FUNCTION = 100
LAST_FUNCTION = "  func.func private @rtclock"

MATMUL = """\
func.func @f(%x: tensor<64x32xf32>, %w: tensor<32x64xf32>, %y: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %r = linalg.matmul ins(%x, %w : tensor<64x32xf32>, tensor<32x64xf32>) outs(%y : tensor<64x64xf32>) -> tensor<64x64xf32>
  return %r : tensor<64x64xf32>
}
"""


def filler(index: int, ops: int = OPS_PER_FUNCTION) -> str:
    """A function whose ops survive every step of the schedule."""
    chain = "".join(
        f"    %v{n + 1} = arith.{'addf' if n % 2 else 'mulf'} %v{n}, %y : vector<8xf32>\n"
        for n in range(ops - 2)
    )
    return (
        f"  func.func @filler{index}(%v0: vector<8xf32>, %y: vector<8xf32>) -> vector<8xf32> {{\n"
        f"{chain}    return %v{ops - 2} : vector<8xf32>\n  }}\n"
    )


def mlp_with_payload(ops: int) -> str:
    """The example schedule, with this many more ops in the module that it lowers."""
    fillers = "".join(map(filler, range(ops // OPS_PER_FUNCTION)))
    return MLP.replace(LAST_FUNCTION, fillers + LAST_FUNCTION)


def mlp_with_one_function(ops: int) -> str:
    """The same with the ops in one function, and a handle that holds half of them."""
    anchor = "    %fill = transform.structured.match"
    match = (
        f'    %sums = transform.structured.match ops{{["arith.addf"]}} in %root : ({OP}) -> {OP}\n'
    )
    return MLP.replace(LAST_FUNCTION, filler(0, ops) + LAST_FUNCTION).replace(
        anchor, match + anchor
    )


def with_script(body: str) -> str:
    return (
        f"{MATMUL}module attributes {{transform.with_named_sequence}} {{\n"
        f"  transform.named_sequence @__transform_main(%root: {OP} {{transform.readonly}}) {{\n"
        f'    %h0 = transform.structured.match ops{{["linalg.matmul"]}} in %root : ({OP}) -> {OP}\n'
        f"{body}    transform.yield\n  }}\n}}\n"
    )


def small_file(index: int) -> str:
    return with_script(
        f"    %t, %l = transform.structured.tile_using_for %h0 tile_sizes [{1 + index % 32}]"
        f" : ({OP}) -> ({OP}, {OP})\n"
    )


def long_script(ops: int) -> str:
    """Every other op makes a handle that stays live; the rest each consume one."""
    return with_script(
        "".join(
            f"    %live{n} = transform.get_parent_op %h{n} : ({OP}) -> {OP}\n"
            f"    %h{n + 1} = transform.structured.generalize %h{n} : ({OP}) -> {OP}\n"
            for n in range(ops // 2)
        )
    )


def script_over_many_functions(ops: int) -> str:
    """The same, but each live handle has a function of its own: upstream's worst case."""
    count = ops // 2
    split = f"    %all:{count + 1} = transform.split_handle %h0 : ({OP}) -> ({', '.join([OP] * (count + 1))})\n"
    steps = "".join(
        f"    %g{n} = transform.structured.generalize %all#{n} : ({OP}) -> {OP}\n"
        f"    %live{n} = transform.get_parent_op %g{n} : ({OP}) -> {OP}\n"
        for n in range(count)
    )
    return "".join(MATMUL.replace("@f", f"@f{n}") for n in range(count)) + with_script(
        split + steps
    )


def unknown_statements(count: int) -> str:
    return with_script(
        "".join(
            f"    %h{n + 1} = transform.acme.step %h{n} by <{n}> : ({OP}) -> {OP}\n"
            for n in range(count)
        )
    )


def script_with_wrong_step(steps: int) -> str:
    """A chain of softmaxes, each tiled by a step of its own. One is tiled along its axis."""
    tensor = "tensor<2x4xf32>"
    chain = "".join(
        f"  %v{n + 1} = linalg.softmax dimension({0 if n == steps // 3 else 1})"
        f" ins(%v{n} : {tensor}) outs(%v0 : {tensor}) -> {tensor}\n"
        f"  %s{n + 1} = arith.addf %s{n}, %v{n + 1} : {tensor}\n"
        for n in range(steps)
    ).replace("%s0,", "%v0,")
    return f"""\
func.func @f(%v0: {tensor}) -> {tensor} {{
{chain}  return %s{steps} : {tensor}
}}
module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @__transform_main(%root: {OP} {{transform.readonly}}) {{
    %all = transform.structured.match ops{{["linalg.softmax"]}} in %root : ({OP}) -> {OP}
    transform.foreach %all : {OP} {{
    ^bb0(%one: {OP}):
      %tile, %loop = transform.structured.tile_using_for %one tile_sizes [1] : ({OP}) -> ({OP}, {OP})
    }}
    transform.yield
  }}
}}
"""

"""Draws a payload and a script for it from a seed."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from script_text import ENTRY_POINT, Script, indent
from steps import INVALIDATES, LIBRARY, OPS, STEPS, Step

T = TypeVar("T")

PLACEHOLDER = re.compile(r"\$(read|consume|any)\(([^)]*)\)")
MAX_DEPTH = 2
ANNOTATIONS = {True: "consumed", False: "readonly"}
# The statements whose bodies are drawn too, by weight.
NESTED = {
    "sequence that propagates": 4,
    "sequence that suppresses": 4,
    "foreach": 7,
    "alternatives": 6,
    "include with readonly arguments": 3,
    "include with a consumed argument": 3,
}
WEIGHTS = {name: step.weight for name, step in STEPS.items()} | NESTED
FEATURES = tuple(WEIGHTS)


class Dice:
    """Python promises the same numbers in all versions only for `Random.random`."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)

    def chance(self, probability: float) -> bool:
        return self._random.random() < probability

    def between(self, low: int, high: int) -> int:
        return low + int(self._random.random() * (high - low + 1))

    def one_of(self, choices: Sequence[T]) -> T:
        return choices[self.between(0, len(choices) - 1)]


KERNEL = [
    "func.func @kernel(%in: memref<16x16xf32>, %out: memref<16x16xf32>) {",
    "  scf.forall (%block) in (2) {",
    "    linalg.exp ins(%in : memref<16x16xf32>) outs(%out : memref<16x16xf32>)",
    "  } {mapping = [#gpu.block<x>]}",
    "  return",
    "}",
]


def draw_payload(dice: Dice) -> str:
    """A matmul with its fill and up to two consumers, an addition in one or two loops, and in
    half of the payloads a function on memrefs."""
    size = dice.one_of([16, 24, 32])
    tensor = f"tensor<{size}x{size}xf32>"
    pair = f"{tensor}, {tensor}"
    identity = "affine_map<(i, j) -> (i, j)>"

    layer = [
        "%zero = arith.constant 0.0 : f32",
        f"%empty = tensor.empty() : {tensor}",
        f"%acc = linalg.fill ins(%zero : f32) outs(%empty : {tensor}) -> {tensor}",
        f"%y = linalg.matmul ins(%x, %w : {pair}) outs(%acc : {tensor}) -> {tensor}",
    ]
    last = "%y"
    if dice.chance(0.4):
        layer += [f"%sum = linalg.add ins({last}, %x : {pair}) outs(%empty : {tensor}) -> {tensor}"]
        last = "%sum"
    if dice.chance(0.6):
        layer += [
            f"%max = linalg.generic {{indexing_maps = [{identity}, {identity}, {identity}],",
            '                       iterator_types = ["parallel", "parallel"]}',
            f"    ins({last}, %w : {pair}) outs(%empty : {tensor}) {{",
            "^bb0(%left: f32, %right: f32, %out: f32):",
            "  %larger = arith.maximumf %left, %right : f32",
            "  linalg.yield %larger : f32",
            f"}} -> {tensor}",
        ]
        last = "%max"

    loops = dice.between(1, 2)
    bound = dice.one_of(["%n", "%c4"])
    nest = [
        f"%r{loops} = linalg.add ins(%a{loops}, %x : {pair}) outs(%a{loops} : {tensor}) -> {tensor}"
    ]
    for depth in range(loops, 0, -1):
        nest = [
            f"%r{depth - 1} = scf.for %i{depth} = %c0 to {bound} step %c1"
            f" iter_args(%a{depth} = %a{depth - 1}) -> {tensor} {{",
            *indent([*nest, f"scf.yield %r{depth} : {tensor}"]),
            "}",
        ]
    constants = [f"%c{value} = arith.constant {value} : index" for value in (0, 1, 4)]
    return "\n".join(
        [
            *(KERNEL if dice.chance(0.5) else []),
            f"func.func @layer(%x: {tensor}, %w: {tensor}) -> {tensor} {{",
            *indent([*layer, f"return {last} : {tensor}"]),
            "}",
            f"func.func @repeat(%a0: {tensor}, %x: {tensor}, %n: index) -> {tensor} {{",
            *indent([*constants, *nest, f"return %r0 : {tensor}"]),
            "}\n",
        ]
    )


@dataclass
class Handle:
    name: str
    kind: str
    # False for a readonly argument, which the verifier would not let the body consume.
    consumable: bool = True
    # Whether it is no longer drawn, because it may be stale.
    retired: bool = False


class NoHandle(Exception):
    """No handle in scope fits the statement, so another is drawn."""


class ScriptDrawer:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        # How often a handle that may be stale stays in use. A careful script is usually valid.
        self.carelessness = dice.one_of([0.0, 0.0, 0.5, 1.0, 1.0])
        self.lottery = [name for name, weight in WEIGHTS.items() for _ in range(weight)]
        self.handles: list[Handle] = []
        self.in_scope = [Handle("%root", "root", consumable=False)]
        self.callees: list[str] = []
        self.features: list[str] = []
        self.depth = 0
        self.nested: dict[str, Callable[[], list[str]]] = {
            "sequence that propagates": partial(self.sequence, "propagate"),
            "sequence that suppresses": partial(self.sequence, "suppress"),
            "foreach": self.foreach,
            "alternatives": self.alternatives,
            "include with readonly arguments": partial(self.include, consumes=False),
            "include with a consumed argument": partial(self.include, consumes=True),
        }

    def named_sequences(self) -> list[str]:
        body = self.statements(self.dice.between(5, 14))
        head = f"transform.named_sequence {ENTRY_POINT}(%root: !op {{transform.readonly}}) {{"
        return [*LIBRARY, *self.callees, head, *indent([*body, "transform.yield"]), "}"]

    def statements(self, count: int) -> list[str]:
        lines: list[str] = []
        # A block may have no handle left, but `param.constant` needs none, so this ends.
        while count > 0:
            feature = self.dice.one_of(self.lottery)
            if feature in NESTED and self.depth == MAX_DEPTH:
                continue
            drawn_before = len(self.features)
            try:
                lines += self.nested[feature]() if feature in NESTED else self.step(STEPS[feature])
            except NoHandle:
                del self.features[drawn_before:]
                continue
            self.features.append(feature)
            count -= 1
        return lines

    def define(self, kind: str, consumable: bool = True) -> Handle:
        self.handles.append(Handle(f"%h{len(self.handles)}", kind, consumable))
        return self.handles[-1]

    def assign(self, kinds: list[str], op: str) -> str:
        results = [self.define(kind) for kind in kinds]
        self.in_scope += results
        names = ", ".join(result.name for result in results)
        return f"{names} = transform.{op}" if results else f"transform.{op}"

    def pick(self, kinds: str, to_consume: bool = False) -> Handle:
        fitting = [
            handle
            for kind in kinds.split()
            for handle in self.in_scope
            if handle.kind == kind and not handle.retired and (handle.consumable or not to_consume)
        ]
        if not fitting:
            raise NoHandle
        return self.dice.one_of(fitting)

    def consume(self, consumed: Handle) -> None:
        self.invalidate(consumed.kind)
        # Using the consumed handle itself is the plainest mistake, so it is drawn less often.
        consumed.retired |= self.dice.chance(0.7)

    def invalidate(self, consumed_kind: str) -> None:
        for handle in self.handles:
            if handle.kind in INVALIDATES[consumed_kind].split():
                handle.retired |= not self.dice.chance(self.carelessness)

    def step(self, step: Step) -> list[str]:
        operands: list[tuple[str, Handle]] = []

        def fill_in(placeholder: re.Match[str]) -> str:
            effect, choices = placeholder[1], placeholder[2]
            if effect == "any":
                return str(self.dice.one_of(choices.split("|")))
            operands.append((effect, self.pick(choices, to_consume=effect == "consume")))
            return operands[-1][1].name

        text = PLACEHOLDER.sub(fill_in, step.text)
        for effect, operand in operands:
            if effect == "consume":
                self.consume(operand)
        if step.consumes_unseen:
            self.invalidate(step.consumes_unseen)
        kinds = [operands[0][1].kind if kind == "same" else kind for kind in step.results.split()]
        return [self.assign(kinds, text)]

    @contextmanager
    def block(self, arguments: list[Handle], isolated: bool) -> Iterator[None]:
        outer = self.in_scope
        self.in_scope = ([] if isolated else outer) + arguments
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1
            self.in_scope = outer

    def body(
        self, arguments: list[Handle], isolated: bool, yields: bool
    ) -> tuple[list[str], list[str]]:
        """The lines of a block and the kinds that it yields."""
        with self.block(arguments, isolated):
            lines = self.statements(self.dice.between(1, 4))
            if not yields:
                return indent([*lines, "transform.yield"]), []
            result = self.pick(OPS)
        return indent([*lines, f"transform.yield {result.name} : !op"]), [result.kind]

    def with_regions(
        self, op: str, target: Handle, kind: str, suffix: str = "", regions: int = 1
    ) -> list[str]:
        yields = self.dice.chance(0.6)
        isolated = op == "alternatives"
        lines: list[str] = []
        for region in range(regions):
            argument = self.define(kind, target.consumable)
            body, kinds = self.body([argument], isolated, yields)
            lines += [*(["}, {"] if region else []), f"^bb0({argument.name}: !op):", *body]
        head = f"{op} {target.name} : !op{' -> !op' if yields else ''}{suffix} {{"
        if isolated:
            self.consume(target)
        return [self.assign(kinds, head), *lines, "}"]

    def sequence(self, mode: str) -> list[str]:
        target = self.pick(OPS)
        return self.with_regions("sequence", target, target.kind, f" failures({mode})")

    def foreach(self) -> list[str]:
        target = self.pick(OPS)
        element = "function" if target.kind == "functions" else target.kind
        return self.with_regions("foreach", target, element)

    def alternatives(self) -> list[str]:
        target = self.pick("function functions", to_consume=True)
        return self.with_regions(
            "alternatives", target, target.kind, regions=self.dice.between(1, 2)
        )

    def include(self, consumes: bool) -> list[str]:
        """Calls a named sequence that is drawn for this call alone."""
        operands = [self.pick(OPS if consumes else f"root {OPS}", to_consume=consumes)]
        if self.dice.chance(0.5):
            operands.append(self.pick(f"root {OPS}"))
        arguments = [
            self.define(operand.kind, consumable=consumes and position == 0)
            for position, operand in enumerate(operands)
        ]
        body, kinds = self.body(arguments, isolated=True, yields=self.dice.chance(0.6))
        if consumes:
            self.consume(operands[0])

        callee = f"@with_{arguments[0].name[1:]}"
        results = "!op" if kinds else "()"
        signature = ", ".join(
            f"{argument.name}: !op {{transform.{ANNOTATIONS[argument.consumable]}}}"
            for argument in arguments
        )
        self.callees += [f"transform.named_sequence {callee}({signature}) -> {results} {{"]
        self.callees += [*body, "}"]
        names = ", ".join(operand.name for operand in operands)
        types = ", ".join("!op" for _ in operands)
        mode = self.dice.one_of(["propagate", "propagate", "suppress"])
        call = f"include {callee} failures({mode}) ({names}) : ({types}) -> {results}"
        return [self.assign(kinds, call)]


def draw_schedule(seed: int, index: int) -> tuple[Script, list[str]]:
    """A script with its payload, and the features in it. It does not depend on other indices."""
    dice = Dice(seed << 32 | index)
    payload = draw_payload(dice)
    drawer = ScriptDrawer(dice)
    script = Script(tuple(drawer.named_sequences()), payload)
    return script.without_uncalled_sequences(), drawer.features

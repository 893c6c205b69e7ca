"""Executes a payload as one does without transform-lsp: with mlir-opt and mlir-runner."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

LOWERING = (
    "--one-shot-bufferize=bufferize-function-boundaries"
    " function-boundary-type-conversion=identity-layout-map",
    "--convert-linalg-to-loops",
    "--convert-vector-to-scf",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
)


@dataclass
class Runner:
    mlir_opt: str
    mlir_runner: str

    def opt(self, text: str, *flags: str) -> str:
        return output(text, self.mlir_opt, *flags)

    def execute(self, lowered: str) -> str:
        """What the module's `main` prints."""
        utilities = Path(self.mlir_runner).resolve().parents[1] / "lib/libmlir_c_runner_utils.so"
        flags = ("-O3", "-e", "main", "-entry-point-result=void", f"-shared-libs={utilities}")
        return output(lowered, self.mlir_runner, *flags)


def output(text: str, *command: str) -> str:
    return subprocess.run(command, input=text, check=True, capture_output=True, text=True).stdout


def payload_of(text: str) -> str:
    """The text up to the script, with `module @payload` as its outermost module."""
    head, _, rest = text.partition("module @payload")
    payload = rest.partition("module attributes {transform.with_named_sequence}")[0]
    return head.removesuffix("module {\n  ") + "module" + payload

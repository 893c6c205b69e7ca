"""The rows on --tune: how good its winner is, and what a trial costs."""

import ctypes
import ctypes.util
import json
import re
import statistics
import subprocess
import time
from array import array
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from inputs import EXAMPLES
from runner import LOWERING, Runner, output

KNOBS = EXAMPLES / "knobs.mlir"
SEEDS = 5
MATMUL_SIZE = 384

# One call, whose result is printed so that it is not dropped.
MAIN = """
func.func @main() {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %x = tensor.splat %one : tensor<128x256xf32>
  %w = tensor.splat %one : tensor<256x256xf32>
  %acc = tensor.splat %one : tensor<128x256xf32>
  %y = call @project(%x, %w, %acc)
    : (tensor<128x256xf32>, tensor<256x256xf32>, tensor<128x256xf32>) -> tensor<128x256xf32>
  %first = tensor.extract %y[%c0, %c0] : tensor<128x256xf32>
  vector.print %first : f32
  return
}
"""


def selecting(text: str, choices: dict[str, int]) -> str:
    for name, value in choices.items():
        text = re.sub(rf'(<"{name}"> = )\d+', rf"\g<1>{value}", text)
    return text


@dataclass
class Tuning:
    tool: str
    runner: Runner

    def tune(self, path: Path, *flags: str) -> Any:
        command = [self.tool, "--tune", "--format=json", str(path), *flags]
        return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)

    def milliseconds(self, path: Path, choices: dict[str, int]) -> float:
        """Timed afresh, since a winner's own time is the luckiest of several."""
        text = selecting(path.read_text(), choices)
        report = json.loads(output(text, self.tool, "--bench", "--format=json", "-"))
        return float(report["functions"][0]["after"]["milliseconds"])

    @cached_property
    def exhaustive(self) -> tuple[Any, float]:
        """The report on all candidates, and the milliseconds that it took on one core."""
        start = time.perf_counter()
        report = self.tune(KNOBS, "-j1")
        return report, 1000 * (time.perf_counter() - start)

    def misses(self) -> tuple[float, float]:
        """The seeds for which 25 trials end over 10% from the best of all, and all seeds."""
        best = self.exhaustive[0]["best"]["choices"]
        winners = [
            self.tune(KNOBS, "--trials=25", f"--seed={seed}")["best"]["choices"]
            for seed in range(1, SEEDS + 1)
        ]

        def slowdown(winner: dict[str, int]) -> float:
            return statistics.median(
                self.milliseconds(KNOBS, winner) / self.milliseconds(KNOBS, best) for _ in range(3)
            )

        return sum(winner != best and slowdown(winner) > 1.1 for winner in winners), SEEDS

    def trial_cost(self) -> tuple[float, float]:
        """The mean over all candidates, on each side."""
        report, ours = self.exhaustive
        # The script must leave the added `main` alone.
        script = KNOBS.read_text().replace(
            'ops{["func.func"]}', 'attributes {sym_name = "project"}'
        )
        start = time.perf_counter()
        for trial in report["trials"]:
            text = selecting(script, trial["choices"]) + MAIN
            flags = ("--transform-interpreter", "--test-transform-dialect-erase-schedule")
            self.runner.execute(self.runner.opt(text, *flags, *LOWERING))
        theirs = 1000 * (time.perf_counter() - start)
        return ours / len(report["trials"]), theirs / len(report["trials"])

    def beside_openblas(self) -> tuple[float, float]:
        """In microseconds."""
        path = EXAMPLES / "tunable-matmul.mlir"
        choices = self.tune(path)["best"]["choices"]
        pairs = [(self.milliseconds(path, choices), openblas_milliseconds()) for _ in range(5)]
        ours, theirs = (1000 * statistics.median(side) for side in zip(*pairs))
        return ours, theirs


def openblas_milliseconds() -> float:
    """The median processor time of C += A * B on one thread."""
    name = ctypes.util.find_library("openblas")
    if not name:
        raise RuntimeError("this row needs OpenBLAS (libopenblas0-serial)")
    library = ctypes.CDLL(name)
    library.openblas_set_num_threads(1)
    row_major, plain, size, one = 101, 111, MATMUL_SIZE, ctypes.c_float(1)
    matrices = [array("f", [0.5]) * size**2 for _ in range(3)]
    a, b, c = (ctypes.c_void_p(matrix.buffer_info()[0]) for matrix in matrices)
    samples = []
    for _ in range(200):
        start = time.thread_time()
        library.cblas_sgemm(
            row_major, plain, plain, size, size, size, one, a, size, b, size, one, c, size
        )
        samples.append(1000 * (time.thread_time() - start))
    return statistics.median(samples)

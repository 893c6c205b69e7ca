"""How transform-lsp and a peer are measured in turn."""

import json
import math
import statistics
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import inputs
from client import Server, pss_megabytes
from runner import LOWERING, Runner, payload_of

Measure = Callable[[], float]
# A name, the goal for the ratio, and what gives our figure and the peer's.
Row = tuple[str, float, Callable[[], tuple[float, float]]]
# The last step of the schedule, and what an edit turns it into and back.
LAST_PASS, OTHER_PASS = "reconcile-unrealized-casts", "symbol-dce"


@dataclass
class Bench:
    tool: str
    mlir_opt: str
    mlir_lsp_server: str
    runner: Runner
    repeats: int
    folder: Path

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def in_turn(self, ours: Measure, theirs: Measure) -> tuple[float, float]:
        pairs = [(ours(), theirs()) for _ in range(self.repeats)]
        return statistics.median(a for a, _ in pairs), statistics.median(b for _, b in pairs)

    def interpret(self, path: Path) -> None:
        run(self.mlir_opt, path, "--transform-interpreter")

    def on_both_servers(self, text: str, measure: Callable[[Server], float]) -> tuple[float, float]:
        path = self.write("open.mlir", text)
        with Server(self.tool, True) as ours, Server(self.mlir_lsp_server, False) as theirs:
            ours.open(path)
            theirs.open(path)
            return self.in_turn(lambda: measure(ours), lambda: measure(theirs))

    def preview(self, text: str, *options: str) -> tuple[float, float]:
        path = self.write("open.mlir", text)
        with Server(self.tool, True, *options) as ours:
            ours.open(path)
            return self.in_turn(
                lambda: edit_to_preview(ours), lambda: timed(lambda: self.interpret(path))
            )

    def check(self, text: str, command: str = "--check") -> tuple[float, float]:
        path = self.write("checked.mlir", text)
        return self.in_turn(
            lambda: timed(lambda: run(self.tool, command, "--timeout", "600", path)),
            lambda: timed(lambda: self.interpret(path)),
        )

    def verify(self) -> tuple[float, float]:
        path = self.write("checked.mlir", inputs.MLP)

        def by_hand() -> None:
            self.runner.execute(self.runner.opt(payload_of(inputs.MLP), *LOWERING))
            self.runner.execute(payload_of(self.runner.opt(inputs.MLP, "--transform-interpreter")))

        return self.in_turn(
            lambda: timed(lambda: run(self.tool, "--check", "--verify", path)),
            lambda: timed(by_hand),
        )

    def bisection(self, steps: int) -> tuple[float, float]:
        """The forms of a function that are executed to find one wrong step, and log2 of the steps."""
        path = self.write("checked.mlir", inputs.script_with_wrong_step(steps))
        command = [self.tool, "--check", "--verify", "--format=json", str(path)]
        report = json.loads(subprocess.run(command, check=False, capture_output=True).stdout)
        (function,) = report["files"][0]["runs"][0]["verified"]
        if function["status"] != "differs":
            raise RuntimeError(f"the wrong step was not found: {function}")
        return function["executions"], math.log2(steps)

    def many_files(self) -> tuple[float, float]:
        paths = [self.write(f"many/{n}.mlir", inputs.small_file(n)) for n in range(200)]
        with ThreadPoolExecutor(2) as pool:
            return self.in_turn(
                lambda: timed(lambda: run(self.tool, "--check", "-j", "2", paths[0].parent)),
                lambda: timed(lambda: list(pool.map(self.interpret, paths))),
            )

    def memory(self, text: str) -> tuple[float, float]:
        """One server at a time, or they would share the pages of MLIR's libraries."""
        path = self.write("open.mlir", text)

        def measure(program: str) -> float:
            with Server(program, program == self.tool) as server:
                server.open(path)
                edit_to_diagnostics(server)
                return pss_megabytes(server.process.pid)

        return measure(self.tool), measure(self.mlir_lsp_server)

    def growth(self, make: Callable[[int], str], size: int) -> tuple[float, float]:
        large, small = (self.write(f"{n}.mlir", make(n)) for n in (10 * size, size))
        return self.in_turn(
            lambda: timed(lambda: run(self.tool, "--check", "--timeout", "600", large)),
            lambda: timed(lambda: run(self.tool, "--check", "--timeout", "600", small)),
        )

    def memory_growth(self, make: Callable[[int], str], size: int) -> tuple[float, float]:
        large, small = (self.write(f"{n}.mlir", make(n)) for n in (10 * size, size))
        return self.in_turn(
            lambda: peak_megabytes(self.tool, "--check", "--timeout", "600", large),
            lambda: peak_megabytes(self.tool, "--check", "--timeout", "600", small),
        )

    def memory_over_edits(self) -> tuple[float, float]:
        """After 2,000 edits, each with its run and its preview, and after the first 100."""
        with Server(self.tool, True) as server:
            server.open(self.write("open.mlir", inputs.MLP))

            def after(edits: int) -> float:
                for _ in range(edits):
                    edit_to_preview(server)
                return min(pss_megabytes(server.process.pid) for _ in range(20))

            early = after(100)
            return after(1900), early

    def many_open_files(self, measure: Callable[[int], float]) -> tuple[float, float]:
        with Server(self.tool, True) as server:

            def after_opening(numbers: range) -> float:
                for number in numbers:
                    server.open(self.write(f"open/{number}.mlir", inputs.MLP))
                return min(measure(server.process.pid) for _ in range(20))

            few = after_opening(range(10))
            return after_opening(range(10, 50)), few


def peak_megabytes(*command: str | Path) -> float:
    """The largest of as many samples as can be taken while it runs."""
    peak = 0.0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, pss_megabytes(process.pid))
    return peak


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def timed(work: Callable[[], object]) -> float:
    """In milliseconds."""
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def edit_last_step(server: Server) -> bytes:
    """Making the message is the client's time, so it is done before the clock starts."""
    if server.version % 2:
        return server.edit(LAST_PASS, OTHER_PASS)
    return server.edit(OTHER_PASS, LAST_PASS)


def edit_to_diagnostics(server: Server) -> float:
    edit = edit_last_step(server)

    def work() -> None:
        server.write(edit)
        server.wait_for_diagnostics()

    elapsed = timed(work)
    server.settle()
    return elapsed


def hover_after_ten_edits(server: Server) -> float:
    edits = b"".join(edit_last_step(server) for _ in range(10))
    where = {"textDocument": {"uri": server.uri}, "position": server.position_of("%m5v")}

    def work() -> None:
        server.write(edits)
        if not server.request("textDocument/hover", where):
            raise RuntimeError("the hover is empty")

    elapsed = timed(work)
    server.settle()
    return elapsed


def edit_to_preview(server: Server) -> float:
    edit = edit_last_step(server)
    # With the lists of ops, as the VS Code extension asks.
    where = {
        "textDocument": {"uri": server.uri},
        "position": server.position_of("%m7"),
        "ops": True,
    }

    def work() -> None:
        server.write(edit)
        preview = server.request("transform/preview", where)
        if (preview["status"], preview["version"]) != ("applied", server.version):
            raise RuntimeError(f"no preview: {preview.get('reason')}")

    elapsed = timed(work)
    server.settle()
    return elapsed

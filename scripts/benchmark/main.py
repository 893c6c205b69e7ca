"""Runs transform-lsp and its peer in turn on generated inputs, and prints medians and ratios."""

import argparse
import os
import tempfile
from functools import partial
from pathlib import Path

import inputs
from bench import Bench, Row, edit_to_diagnostics, hover_after_ten_edits
from client import descendants, pss_megabytes
from models import model_rows
from runner import Runner
from tuning import Tuning


def rows(bench: Bench) -> list[Row]:
    mlp, medium, large = (
        inputs.MLP,
        inputs.mlp_with_payload(10_000),
        inputs.mlp_with_payload(100_000),
    )
    tuning = Tuning(bench.tool, bench.runner)
    return [
        (
            "Edit to diagnostics, mlp.mlir",
            1,
            lambda: bench.on_both_servers(mlp, edit_to_diagnostics),
        ),
        (
            "Edit to diagnostics, 100,000 ops",
            0.1,
            lambda: bench.on_both_servers(large, edit_to_diagnostics),
        ),
        (
            "Hover after ten edits, 100,000 ops",
            0.02,
            lambda: bench.on_both_servers(large, hover_after_ten_edits),
        ),
        ("Edit to preview, mlp.mlir", 0.25, lambda: bench.preview(mlp)),
        ("Edit to preview, 10,000 ops", 0.25, lambda: bench.preview(medium)),
        *(
            (
                f"Edit to preview with a driver, {what}",
                goal,
                partial(bench.preview, text, "--driver", bench.mlir_opt),
            )
            for what, goal, text in (
                ("mlp.mlir", 1.5, mlp),
                ("10,000 ops", 2.5, medium),
                ("10,000 ops in one function", 2.5, inputs.mlp_with_one_function(10_000)),
            )
        ),
        ("Cold check, mlp.mlir", 1.25, lambda: bench.check(mlp)),
        ("Cold check, 10,000 ops", 1.25, lambda: bench.check(medium)),
        ("Cold trace, mlp.mlir", 1.25, lambda: bench.check(mlp, "--trace")),
        ("Cold trace, 10,000 ops", 1.25, lambda: bench.check(medium, "--trace")),
        ("Verify, mlp.mlir", 1, bench.verify),
        ("Verify, executions over log2 of 64 steps", 1.5, lambda: bench.bisection(64)),
        ("Tune, one trial of knobs.mlir", 0.5, tuning.trial_cost),
        ("Tune, seeds that miss the best by 10% in 25 trials", 0.2, tuning.misses),
        ("Tuned matmul beside OpenBLAS, in µs", 1.25, tuning.beside_openblas),
        ("Check of 200 small files", 0.25, bench.many_files),
        ("Check of a 10,000-op script", 0.7, lambda: bench.check(inputs.long_script(10_000))),
        (
            "Check of one over 5,000 functions",
            0.7,
            lambda: bench.check(inputs.script_over_many_functions(10_000)),
        ),
        ("Memory in MB, 100,000 ops", 2.5, lambda: bench.memory(large)),
        *(
            (f"Growth in {unit}, ten times the {what}", 12, partial(measure, make, size))
            for unit, measure in (("time", bench.growth), ("MB", bench.memory_growth))
            for what, make, size in (
                ("payload", inputs.mlp_with_payload, 10_000),
                ("script", inputs.long_script, 1_000),
                ("unknown ops", inputs.unknown_statements, 2_000),
            )
        ),
        ("Memory in MB, 2,000 edits over 100", 1.05, bench.memory_over_edits),
        ("Memory in MB, 50 open files over 10", 1.5, lambda: bench.many_open_files(pss_megabytes)),
        (
            "Processes, 50 open files over 10",
            1,
            lambda: bench.many_open_files(lambda pid: len(descendants(pid))),
        ),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for program in ("--tool", "--mlir-opt", "--mlir-lsp-server", "--mlir-runner"):
        parser.add_argument(program, required=True)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("only", nargs="*", help="run the rows whose names hold one of these")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(
            arguments.tool,
            arguments.mlir_opt,
            arguments.mlir_lsp_server,
            Runner(arguments.mlir_opt, arguments.mlir_runner),
            arguments.repeats,
            Path(folder),
        )
        print(
            f"Medians of {bench.repeats}, in ms; {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n"
        )
        print("| Work | Ours | Peer | Ratio | Goal |\n|---|--:|--:|--:|--:|")
        for name, goal, measure in rows(bench) + model_rows(bench):
            if arguments.only and not any(part in name for part in arguments.only):
                continue
            ours, theirs = measure()
            verdict = "" if ours <= goal * theirs else ", missed"
            print(
                f"| {name} | {ours:,.0f} | {theirs:,.0f} | {ours / theirs:.3g} | {goal}{verdict} |",
                flush=True,
            )


if __name__ == "__main__":
    main()

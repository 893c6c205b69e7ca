#!/usr/bin/env python3
"""Compares transform-lsp with mlir-opt on seeded random schedules, and prints the figures.

A run shows nothing about the statements after the one that stops it. While static errors lie
there, that statement is dropped with all that needs it, and the shorter script is compared anew.
"""

import argparse
import resource
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from comparison import Comparison
from drivers import MlirOpt, Tool, ToolFault, program
from figures import Figures
from generator import draw_schedule
from probes import Probes
from script_text import Script

DEFAULT_SCHEDULES = 150


def report(name: str, comparison: Comparison) -> None:
    for check, detail in comparison.result.disagreements:
        print(f"FAILED on {name}\nnot true: {check.value}\n{detail}\n")
    for number, line in enumerate(comparison.script.text().splitlines(), start=1):
        print(f"{number:4}  {line}")
    print(flush=True)


def compare_all(tool: Tool, mlir_opt: MlirOpt, seed: int, schedules: int, folder: Path) -> Figures:
    figures = Figures()
    scripts: dict[int, Script] = {}
    for index in range(schedules):
        scripts[index], features = draw_schedule(seed, index)
        figures.features.update(features)

    drops = 0
    while scripts:
        paths = {index: folder / f"seed{seed}-index{index}-drops{drops}.mlir" for index in scripts}
        for index, script in scripts.items():
            paths[index].write_text(script.text())
        checked = tool.check(list(paths.values()))
        static = tool.check(list(paths.values()), "--static")

        shortened: dict[int, Script] = {}
        for index, script in scripts.items():
            path = paths[index]
            comparison = Comparison(
                script,
                mlir_opt.run(script),
                Probes(mlir_opt, script),
                checked[path],
                static[path],
                partial(tool.preview, path),
            )
            result = comparison.run()
            figures.add(index, drops == 0, comparison)
            if result.disagreements:
                report(f"seed {seed}, index {index}, after {drops} drops", comparison)
            elif result.obstacle is not None:
                shortened[index] = script.without(result.obstacle)
        scripts = shortened
        drops += 1
    return figures


def at_least(least: int, text: str) -> int:
    if not text.isdecimal() or int(text) < least:
        raise argparse.ArgumentTypeError(f"{text} is not a whole number of {least} or more")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=program, required=True, metavar="PATH")
    parser.add_argument("--mlir-opt", type=program, required=True, metavar="PATH")
    parser.add_argument("--seed", type=partial(at_least, 0), default=1, metavar="N")
    parser.add_argument(
        "--schedules", type=partial(at_least, 1), default=DEFAULT_SCHEDULES, metavar="N"
    )
    parser.add_argument("--keep", type=Path, metavar="DIR", help="copy the scripts to this folder")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    # Some schedules crash mlir-opt.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with tempfile.TemporaryDirectory(prefix="differential-") as temporary:
        scripts = Path(temporary, "scripts")
        scripts.mkdir()
        mlir_opt = MlirOpt(arguments.mlir_opt, Path(temporary))
        try:
            figures = compare_all(
                Tool(arguments.tool), mlir_opt, arguments.seed, arguments.schedules, scripts
            )
        except ToolFault as fault:
            print(f"FAILED: {fault}")
            return 1
        finally:
            if arguments.keep:
                shutil.copytree(scripts, arguments.keep, dirs_exist_ok=True)

    print(f"Seed {arguments.seed}\n{figures.table()}")
    for gap in figures.gaps():
        print(f"FAILED: degenerate sample: {gap}")
    if figures.failed:
        print(f"FAILED: {figures.failed.total()} disagreements, shown above")
    return 1 if figures.failed or figures.gaps() else 0


if __name__ == "__main__":
    sys.exit(main())

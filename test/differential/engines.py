#!/usr/bin/env python3
"""Traces seeded random schedules with the built-in engine and with mlir-opt as the driver.

Where both apply the script, the steps and what each handle is defined with must be the same. The
driver must apply it exactly if mlir-opt does so by itself.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from compare import at_least
from drivers import program
from generator import draw_schedule

Run = dict[str, Any]


def trace(tool: str, path: Path, *options: str) -> Run:
    command = [tool, "--trace", "--format=json", *options, str(path)]
    run: Run = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)["runs"][
        0
    ]
    return run


def outline(run: Run) -> list[object]:
    """Each step with its parent, and the size and first entries of each handle that it defines."""
    numbers = {step["id"]: number for number, step in enumerate(run["steps"])}
    return [
        (
            step["location"]["range"]["start"],
            numbers.get(step["parent"]),
            step["iteration"],
            [
                (held["name"], held["count"], [describe(held, item) for item in held["items"]])
                for held in step["holdings"]
                if held["role"] in ("result", "argument")
            ],
        )
        for step in run["steps"]
    ]


def describe(held: Run, item: Run) -> object:
    if held["kind"] == "param":
        return item["text"]
    return (item["opName"], item["types"]) if held["kind"] == "op" else item["types"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", type=program, required=True, metavar="PATH")
    parser.add_argument("--mlir-opt", type=program, required=True, metavar="PATH")
    parser.add_argument("--seed", type=partial(at_least, 0), default=1, metavar="N")
    parser.add_argument("--schedules", type=partial(at_least, 1), default=60, metavar="N")
    arguments = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    compared, faults = 0, 0
    with tempfile.TemporaryDirectory(prefix="engines-") as folder:
        path = Path(folder, "script.mlir")
        for index in range(arguments.schedules):
            path.write_text(draw_schedule(arguments.seed, index)[0].text())
            plain = subprocess.run(
                [arguments.mlir_opt, path, "--transform-interpreter"],
                capture_output=True,
                check=False,
            )
            ours = trace(arguments.tool, path)
            theirs = trace(arguments.tool, path, "--driver", arguments.mlir_opt)
            fault = ""
            if (theirs["status"] == "applied") != (plain.returncode == 0):
                fault = f"mlir-opt exits with {plain.returncode}, but the run is {theirs['status']}"
            elif ours["status"] == theirs["status"] == "applied":
                compared += 1
                pairs = zip([*outline(ours), None], [*outline(theirs), None])
                fault = next((f"{a}\nis not\n{b}" for a, b in pairs if a != b), "")
            if fault:
                faults += 1
                print(
                    f"FAILED on seed {arguments.seed}, index {index}: {fault}\n{path.read_text()}"
                )
    print(f"{arguments.schedules} verdicts and {compared} traces compared, {faults} differ")
    return 1 if faults or compared < arguments.schedules // 5 else 0


if __name__ == "__main__":
    sys.exit(main())

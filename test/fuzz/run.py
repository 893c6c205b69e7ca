#!/usr/bin/env python3
"""Runs fuzz targets on seeds from the project's examples: briefly and repeatably, or for a time."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


@dataclass(frozen=True)
class Target:
    # How many inputs the short run tries, seeds included.
    runs: int
    max_bytes: int
    dictionary: str | None = None
    # MLIR's parser and verifier crash on some inputs. In the product that ends only a job.
    calls_mlir: bool = False


TARGETS = {
    "outline": Target(5000, 4096, "mlir.dict"),
    "framing": Target(5000, 8192, "framing.dict"),
    "settings": Target(10000, 2048),
    "run_lines": Target(10000, 2048),
    "recovery": Target(0, 4096, "mlir.dict", calls_mlir=True),
}


def frame(method: str, parameters: object) -> bytes:
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": parameters}).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def seeds(name: str) -> list[bytes]:
    folders = [ROOT / "examples", ROOT / "test/cases", ROOT / "test/rules/golden"]
    scripts = [path.read_bytes() for folder in folders for path in folder.rglob("*.mlir")]
    own = [path.read_bytes() for path in (HERE / "seeds" / name).glob("*")]
    if name == "framing":
        opened = ({"textDocument": {"text": script.decode()}} for script in scripts)
        return own + [frame("textDocument/didOpen", one) + frame("exit", None) for one in opened]
    if name == "settings":
        own += [path.read_bytes() for path in (ROOT / "examples").rglob(".transform-lsp.json")]
    return own + scripts


def write_seeds(name: str, folder: Path) -> str:
    """Returns the option that lists them: the order of a folder differs between machines."""
    paths = []
    for index, seed in enumerate(sorted(seeds(name))):
        paths.append(folder / f"seed-{index}")
        paths[-1].write_bytes(seed)
    return "-seed_inputs=" + ",".join(map(str, paths))


def run(name: str, build: Path, seconds: int | None) -> bool:
    target = TARGETS[name]
    results = build / "fuzz" / name
    results.mkdir(parents=True, exist_ok=True)
    command = [f"{build}/bin/fuzz_{name}", f"-artifact_prefix={results}/", "-timeout=120"]
    command += [f"-max_len={target.max_bytes}", "-print_final_stats=1"]
    if target.dictionary:
        command.append(f"-dict={HERE / target.dictionary}")
    if seconds is None:
        # Compared values include addresses, which differ from run to run.
        command += ["-seed=1", f"-runs={target.runs}", "-use_cmp=0", "-use_memmem=0", "-reload=0"]
    else:
        (results / "corpus").mkdir(exist_ok=True)
        command += [f"-max_total_time={seconds}", str(results / "corpus")]
        if target.calls_mlir:
            command += ["-fork=1", "-ignore_crashes=1"]
    environment = {"UBSAN_OPTIONS": "print_stacktrace=1", **os.environ}
    if target.calls_mlir:
        # MLIR's libraries are not instrumented, and leak after some syntax errors.
        environment["ASAN_OPTIONS"] = "allow_user_poisoning=0:detect_leaks=0:malloc_context_size=2"

    log = results / "log.txt"
    with tempfile.TemporaryDirectory() as folder, log.open("wb") as output:
        command.append(write_seeds(name, Path(folder)))
        status = subprocess.call(command, stdout=output, stderr=output, env=environment)
    text = log.read_text(errors="replace")
    progress = re.findall(r"^#(\d+)\b.* cov: (\d+)", text, re.MULTILINE)
    if status != 0 or not progress:
        print(*text.splitlines()[-60:], f"fuzz {name}: FAILED; see {log}", sep="\n", flush=True)
        return False
    print(f"fuzz {name}: {progress[-1][0]} inputs, {progress[-1][1]} edges covered", flush=True)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/fuzz", description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--seconds", type=int, help="search this long with each target")
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"no target is called {min(unknown)}; there are {', '.join(TARGETS)}")
    passed = [run(name, options.build, options.seconds) for name in options.targets or TARGETS]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())

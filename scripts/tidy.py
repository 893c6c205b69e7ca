#!/usr/bin/env python3
"""Runs clang-tidy on C++ files, skipping those that passed before with the same inputs."""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = re.compile(rb'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


@functools.cache
def contents(path: Path) -> bytes:
    return path.read_bytes()


def own_files(source: Path, folders: list[Path]) -> list[Path]:
    """The source and the headers it reaches through -I; system headers go by the tool's version."""
    found = {source}
    pending = [source]
    while pending:
        including = pending.pop()
        for name in INCLUDE.findall(contents(including)):
            candidates = (folder / os.fsdecode(name) for folder in [including.parent, *folders])
            header = next((path.resolve() for path in candidates if path.is_file()), None)
            if header and header not in found:
                found.add(header)
                pending.append(header)
    return sorted(found)


def fingerprint(source: Path, command: str, tool_version: bytes) -> str:
    """Covers all that the verdict depends on, but not where the checkout lies."""
    folders = [Path(word[2:]) for word in shlex.split(command) if word.startswith("-I")]
    configs = [folder / ".clang-tidy" for folder in source.parents if folder.is_relative_to(ROOT)]
    digest = hashlib.sha256(tool_version + command.replace(str(ROOT), "").encode())
    for path in [*filter(Path.is_file, configs), *own_files(source, folders)]:
        digest.update(hashlib.sha256(contents(path)).digest())
    return digest.hexdigest()


def split_unit(entry: dict[str, str]) -> list[dict[str, str]]:
    """An entry for each source of a unity build's unit, so each must also compile on its own."""
    unit = entry["file"]
    if Path(unit).parent.name != "Unity":
        return [entry]
    sources = map(os.fsdecode, INCLUDE.findall(contents(Path(unit))))
    return [
        entry | {"file": source, "command": entry["command"].replace(unit, source)}
        for source in sources
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang-tidy", default="clang-tidy-22")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--cache", type=Path, required=True, help="folder that records passes")
    parser.add_argument("files", nargs="+", type=Path)
    options = parser.parse_args()

    entries = json.loads((options.build / "compile_commands.json").read_text())
    entries = [single for entry in entries for single in split_unit(entry)]
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in entries}
    database = options.build / "tidy"
    database.mkdir(exist_ok=True)
    (database / "compile_commands.json").write_text(json.dumps(entries))
    version = subprocess.check_output([options.clang_tidy, "--version"])
    options.cache.mkdir(parents=True, exist_ok=True)

    def check(source: Path) -> str:
        if source not in commands:
            print(f"{source}: no target of the build compiles this file", flush=True)
            return "failed"
        stamp = options.cache / fingerprint(source, commands[source], version)
        if stamp.exists():
            return "unchanged"
        run = subprocess.run(
            [options.clang_tidy, "--quiet", "-p", database, source],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            check=False,
        )
        if run.returncode != 0:
            print(run.stdout or f"{source}: clang-tidy exited with {run.returncode}", flush=True)
            return "failed"
        stamp.touch()
        return "passed"

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(check, [path.resolve() for path in options.files]))
    counts = (f"{verdicts.count(name)} {name}" for name in ("passed", "unchanged", "failed"))
    print("clang-tidy:", ", ".join(counts))
    return 1 if "failed" in verdicts else 0


if __name__ == "__main__":
    sys.exit(main())

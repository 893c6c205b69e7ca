"""Runs mlir-opt and transform-lsp on scripts, and reads their answers."""

import argparse
import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from script_text import Script

# Well above the tool's own limit for a run, so that only a hang of mlir-opt gets there.
MLIR_OPT_SECONDS = 30
TOOL_SECONDS_PER_SCRIPT = 60
FILES_PER_CHECK = 100
DIAGNOSTIC = re.compile(
    r"^(?:\S+?:(\d+):\d+|<unknown>:0): (error|remark|note): ((?:see current operation: \n)?.*)$",
    re.MULTILINE,
)
STALE_HANDLE = re.compile(r"uses a handle (invalidated by|associated with empty payload)")
# From the verifier of `transform.sequence`, before anything runs.
TWO_CONSUMERS = "has more than one potential consumer"


def program(name: str) -> str:
    found = shutil.which(name)
    if found is None:
        raise argparse.ArgumentTypeError(f"{name} is not a program")
    return str(Path(found).absolute())


class ToolFault(Exception):
    """The tool gave no answer that could be compared."""


@dataclass(frozen=True)
class Diagnostic:
    severity: str
    # None outside the named sequences, as in the payload.
    line: int | None
    message: str


@dataclass(frozen=True)
class Outcome:
    """What mlir-opt made of a script."""

    script: Script
    accepted: bool
    # A crash or a hang.
    aborted: bool
    output: bytes
    diagnostics: tuple[Diagnostic, ...]

    @property
    def error(self) -> Diagnostic | None:
        """The error in the script that ended the run. Suppressed steps may have printed others."""
        errors = [d for d in self.diagnostics if d.severity == "error"]
        if self.accepted or self.aborted or not errors or errors[-1].line is None:
            return None
        return errors[-1]

    @property
    def line(self) -> int | None:
        return self.error.line if self.error else None

    @property
    def rival_consumers(self) -> list[int]:
        """The two uses of one handle, if the verifier refuses them. `line` is its definition."""
        if self.error is None or TWO_CONSUMERS not in self.error.message:
            return []
        return sorted(d.line for d in self.diagnostics if d.line and "used here as" in d.message)

    @property
    def stale_line(self) -> int | None:
        """The statement that uses a stale handle, if that is why the script is rejected."""
        if self.rival_consumers:
            first, second = self.rival_consumers
            # The verifier takes a yield for a consumer, though it leaves the handle alive.
            return None if self.script.is_yield(first) else second
        return self.line if self.error and STALE_HANDLE.search(self.error.message) else None


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: str
    line: int
    # The text in its range; for a stale use, the handle.
    subject: str
    message: str
    # The messages of its related locations.
    related: tuple[str, ...]

    def __str__(self) -> str:
        return f"line {self.line}: {self.severity}: {self.message} [{self.rule}]"


@dataclass(frozen=True)
class MlirOpt:
    program: str
    folder: Path

    def run(self, script: Script, *options: str) -> Outcome:
        path = self.folder / "input.mlir"
        path.write_text(script.text())
        try:
            done = subprocess.run(
                [self.program, "--transform-interpreter", *options, path.name],
                cwd=self.folder,
                # Symbolizing the stack of a crash takes seconds.
                env=os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"},
                capture_output=True,
                timeout=MLIR_OPT_SECONDS,
            )
            status, output, errors = done.returncode, done.stdout, done.stderr
        except subprocess.TimeoutExpired as hang:
            status, output, errors = None, b"", hang.stderr or b""
        diagnostics = tuple(
            Diagnostic(severity, int(line) if int(line or 0) in script.lines() else None, message)
            for line, severity, message in DIAGNOSTIC.findall(errors.decode(errors="replace"))
        )
        return Outcome(script, status == 0, status not in (0, 1), output, diagnostics)


@dataclass(frozen=True)
class Tool:
    program: str

    def check(self, paths: list[Path], *options: str) -> dict[Path, list[Finding]]:
        findings: dict[Path, list[Finding]] = {}
        for start in range(0, len(paths), FILES_PER_CHECK):
            findings |= self._check_batch(paths[start : start + FILES_PER_CHECK], options)
        return findings

    def preview(self, path: Path) -> bytes | None:
        """None if it has nothing to show."""
        done = self._run(["--preview"], [path])
        return done.stdout if done.returncode == 0 else None

    def _check_batch(
        self, paths: list[Path], options: tuple[str, ...]
    ) -> dict[Path, list[Finding]]:
        done = self._run(["--check", "--format", "json", "-j", "1", *options], paths)
        findings: dict[Path, list[Finding]] = {}
        for file in json.loads(done.stdout)["files"]:
            path = Path(file["path"])
            lines = path.read_text().split("\n")
            findings[path] = []
            for found in file["diagnostics"]:
                start, end = found["range"]["start"], found["range"]["end"]
                findings[path].append(
                    Finding(
                        found["rule"],
                        found["severity"],
                        start["line"],
                        lines[start["line"] - 1][start["column"] - 1 : end["column"] - 1],
                        found["message"],
                        tuple(related["message"] for related in found["related"]),
                    )
                )
        if set(findings) != set(paths):
            raise ToolFault(f"--check did not list the files {paths[0].name} to {paths[-1].name}")
        has_errors = any(f.severity == "error" for found in findings.values() for f in found)
        if done.returncode != int(has_errors):
            raise ToolFault(f"the exit status {done.returncode} of --check belies its findings")
        return findings

    def _run(self, options: list[str], paths: list[Path]) -> subprocess.CompletedProcess[bytes]:
        what = f"{options[0]} of {paths[0].name}" + (f" to {paths[-1].name}" if paths[1:] else "")
        try:
            done = subprocess.run(
                [self.program, *options, *map(str, paths)],
                capture_output=True,
                timeout=TOOL_SECONDS_PER_SCRIPT * len(paths),
            )
        except subprocess.TimeoutExpired:
            raise ToolFault(f"{what} hangs") from None
        if done.returncode not in (0, 1):
            errors = done.stderr.decode(errors="replace")
            raise ToolFault(f"{what} ends with status {done.returncode}: {errors}")
        return done

"""Runs commands as on a user's machine: in a mount namespace that lacks this checkout."""

import functools
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
PACKAGES = BUILD / "packages"

Command = Sequence[str | Path]
Result = subprocess.CompletedProcess[str]


def user_environment() -> dict[str, str]:
    """Not `os.environ`: Python may add a locale to that, and ccache keeps objects by locale."""
    text = os.fsdecode(Path("/proc/self/environ").read_bytes())
    pairs = (entry.partition("=") for entry in text.split("\0") if entry)
    # Under a git hook, git's variables would point every command at the real repository.
    kept = {name: value for name, _, value in pairs if not name.startswith("GIT_")}
    return kept | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


ENVIRONMENT = user_environment()


def run(command: Command, folder: Path | None = None, status: int = 0) -> Result:
    result = subprocess.run(
        command,
        cwd=folder,
        env=ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if result.returncode != status:
        raise AssertionError(
            f"{shlex.join(map(str, command))}\nexited with {result.returncode}, not {status}:\n"
            f"{result.stdout[-4000:]}{result.stderr[-4000:]}"
        )
    return result


@functools.cache
def unshare() -> list[str]:
    as_root = ["unshare", "--mount"]
    allowed = subprocess.call([*as_root, "true"], stderr=subprocess.DEVNULL) == 0
    return as_root if allowed else [*as_root, "--map-root-user"]


@dataclass
class Machine:
    """What commands see. `folder` is where they start; each of `covers` hides a path by another."""

    folder: Path
    covers: dict[Path, Path] = field(default_factory=dict)

    def hide(self, path: Path) -> None:
        empty = self.folder.parent / "empty"
        empty.mkdir(exist_ok=True)
        self.covers[path] = empty if path.is_dir() else Path(os.devnull)

    def hide_llvm(self) -> None:
        """Hides the MLIR that the build used: its libraries, headers and .td files."""
        listing = run(["ldd", BUILD / "bin/transform-lsp"]).stdout
        llvm, mlir = (
            Path(re.findall(rf"=> (\S+/lib{name}\.so\S*)", listing)[0]).resolve()
            for name in ("LLVM", "MLIR")
        )
        self.hide(llvm)
        self.hide(mlir.parent.parent)

    def wrap(self, command: Command) -> list[str]:
        steps = [["mount", "--bind", str(cover), str(path)] for path, cover in self.covers.items()]
        steps += [["cd", str(self.folder)], ["exec", *map(str, command)]]
        return [*unshare(), "sh", "-c", " && ".join(map(shlex.join, steps))]

    def run(self, *command: str | Path, status: int = 0) -> Result:
        return run(self.wrap(command), status=status)


def commit_all(folder: Path, *git_options: str) -> None:
    git = ["git", *git_options, "-c", "user.name=test", "-c", "user.email="]
    run([*git, "add", "--all"], folder)
    run([*git, "commit", "--quiet", "--message", "Snapshot"], folder)


def code_block(page: str, holding: str) -> str:
    """The first fenced block of a page of the documentation that holds this text."""
    blocks: list[str] = re.findall(r"^```\w*\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    return next(block for block in blocks if holding in block)


def package(pattern: str) -> Path:
    found = list(PACKAGES.glob(pattern))
    if len(found) != 1:
        raise AssertionError(f"expected one {pattern} in {PACKAGES}; run scripts/package")
    return found[0]


class IsolatedTest(unittest.TestCase):
    """Gives the tests of a class a machine with a copy of examples/, and no checkout."""

    scratch: Path
    machine: Machine

    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory(prefix="transform-lsp-test-")
        cls.addClassCleanup(folder.cleanup)
        cls.scratch = Path(folder.name).resolve()
        cls.machine = Machine(cls.scratch / "work")
        shutil.copytree(ROOT / "examples", cls.machine.folder / "examples")
        cls.machine.hide(ROOT)
        cls.machine.run("test", "!", "-e", BUILD)

    def publish(self) -> str:
        """Commits the files of the checkout as they are to a new repository, and gives its URL."""
        repository = self.scratch / "published.git"
        run(["git", "init", "--quiet", "--bare", repository])
        commit_all(ROOT, f"--git-dir={repository}", f"--work-tree={ROOT}")
        return repository.as_uri()

"""As much of an LSP client as the benchmarks need; it drives both servers."""

import contextlib
import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

Message = dict[str, Any]
INCREMENTAL_SYNC = 2


def frame(message: Message) -> bytes:
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def descendants(pid: int) -> list[int]:
    found = [pid]
    with contextlib.suppress(OSError):  # A job has just ended.
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                found += descendants(int(child))
    return found


def pss_megabytes(pid: int) -> float:
    """Of the process and all below it. Shared pages count once."""
    kilobytes = 0
    for process in descendants(pid):
        try:
            lines = Path(f"/proc/{process}/smaps_rollup").read_text().splitlines()
        except OSError:  # A job has just ended.
            continue
        kilobytes += sum(int(line.split()[1]) for line in lines if line.startswith("Pss:"))
    return kilobytes / 1024


class Server:
    def __init__(
        self, program: str, is_ours: bool, *options: str, root: Path | None = None
    ) -> None:
        self.is_ours = is_ours
        self.process = subprocess.Popen(
            [program, *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout
        self.requests = 0
        self.answers: dict[int, Message] = {}
        self.uri, self.text, self.version = "", "", 0
        self.idle_version = 0
        offer = self.request(
            "initialize", {"processId": None, "rootUri": root and root.as_uri(), "capabilities": {}}
        )
        self.takes_ranges = offer["capabilities"]["textDocumentSync"]["change"] == INCREMENTAL_SYNC
        self.notify("initialized", {})

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def write(self, frames: bytes) -> None:
        self.input.write(frames)
        self.input.flush()

    def notify(self, method: str, params: Message) -> None:
        self.write(frame({"method": method, "params": params}))

    def wait(self, matches: Callable[[Message], bool]) -> Message:
        while True:
            length = 0
            while line := self.output.readline().strip():
                if line.startswith(b"Content-Length:"):
                    length = int(line.split(b":")[1])
            if not length:
                raise RuntimeError("the server has ended")
            message: Message = json.loads(self.output.read(length))
            status = message["params"] if message.get("method") == "transform/status" else {}
            if status.get("state") == "idle" and status["uri"] == self.uri:
                self.idle_version = status["version"]
            if "method" not in message:
                self.answers[message["id"]] = message
            if matches(message):
                return message

    def ask(self, method: str, params: Message) -> int:
        self.requests += 1
        self.write(frame({"id": self.requests, "method": method, "params": params}))
        return self.requests

    def result(self, asked: int) -> Any:
        if asked not in self.answers:
            self.wait(lambda _: asked in self.answers)
        return self.answers.pop(asked)["result"]

    def request(self, method: str, params: Message) -> Any:
        return self.result(self.ask(method, params))

    def open(self, path: Path) -> None:
        self.uri, self.text, self.version, self.idle_version = path.as_uri(), path.read_text(), 1, 0
        document = {"uri": self.uri, "languageId": "mlir", "version": 1, "text": self.text}
        self.notify("textDocument/didOpen", {"textDocument": document})
        self.wait_for_diagnostics()
        self.settle()

    def position_of(self, needle: str) -> dict[str, int]:
        offset = self.text.rindex(needle)
        line_start = self.text.rfind("\n", 0, offset) + 1
        return {"line": self.text.count("\n", 0, offset), "character": offset - line_start}

    def edit(self, old: str, new: str) -> bytes:
        """The message that replaces the last `old`; a server that takes no ranges gets all the text."""
        start, offset = self.position_of(old), self.text.rindex(old)
        end = {"line": start["line"], "character": start["character"] + len(old)}
        self.text = self.text[:offset] + new + self.text[offset + len(old) :]
        self.version += 1
        change: Message = {"range": {"start": start, "end": end}, "text": new}
        params = {
            "textDocument": {"uri": self.uri, "version": self.version},
            "contentChanges": [change if self.takes_ranges else {"text": self.text}],
        }
        return frame({"method": "textDocument/didChange", "params": params})

    def wait_for_diagnostics(self) -> None:
        self.wait(
            lambda m: m.get("method") == "textDocument/publishDiagnostics"
            and m["params"].get("version") == self.version
        )

    def settle(self) -> None:
        """Waits until the run of the current version is over."""
        if self.is_ours and self.idle_version != self.version:
            self.wait(lambda _: self.idle_version == self.version)

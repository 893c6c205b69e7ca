"""What every installed form of the program must do."""

import json
import subprocess
from pathlib import Path
from typing import IO, Any

from isolation import BUILD, ENVIRONMENT, ROOT, IsolatedTest, run

# Only ends a test that would hang.
PATIENCE_SECONDS = 900


def send(stream: IO[bytes], **message: object) -> None:
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    stream.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    length = 0
    while (line := stream.readline()) != b"\r\n":
        if not line:
            raise AssertionError("the server ended")
        if line.startswith(b"Content-Length:"):
            length = int(line.split(b":")[1])
    return json.loads(stream.read(length))


class ProgramTest(IsolatedTest):
    program: Path

    def hover(self, example: str, word: str) -> str:
        path = self.machine.folder / "examples" / example
        text = path.read_text()
        before = text[: text.index(word)].split("\n")
        position = {"line": len(before) - 1, "character": len(before[-1]) + 1}
        document = {"uri": path.as_uri(), "languageId": "mlir", "version": 1, "text": text}
        command = self.machine.wrap(["timeout", str(PATIENCE_SECONDS), self.program])
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=ENVIRONMENT) as server:
            assert server.stdin and server.stdout
            requests, replies = server.stdin, server.stdout

            def ask(method: str, **params: object) -> Any:
                send(requests, id=method, method=method, params=params)
                while (reply := receive(replies)).get("id") != method:
                    pass
                return reply["result"]

            ask("initialize", processId=None, rootUri=None, capabilities={})
            send(requests, method="initialized", params={})
            send(requests, method="textDocument/didOpen", params={"textDocument": document})
            while receive(replies).get("params", {}).get("state") != "idle":
                pass
            answer = ask("textDocument/hover", textDocument=document, position=position)
            ask("shutdown")
            send(requests, method="exit")
        self.assertEqual(server.returncode, 0)
        return str(answer["contents"]["value"])

    def assert_checks_examples(self) -> None:
        stale = self.machine.run(self.program, "--check", "examples/stale-handle.mlir", status=1)
        self.assertIn("%mm is used after tile_using_for consumed it", stale.stdout)
        preview = ["--preview", "examples/mlp.mlir"]
        expected = run([BUILD / "bin/transform-lsp", *preview], ROOT).stdout
        self.assertIn("llvm.func @mlp", expected)
        self.assertEqual(self.machine.run(self.program, *preview).stdout, expected)

    def assert_shows_op_documentation(self) -> None:
        text = self.hover("stale-handle.mlir", "transform.structured.tile_using_for")
        self.assertIn("should be tiled with the given sizes", " ".join(text.split()))

    def assert_reads_tablegen_files(self) -> None:
        script = self.machine.folder / "examples/tablegen/stale.mlir"
        text = script.with_name("offload.mlir").read_text()
        script.write_text(text.replace("transform.print %kernel", "transform.print %matmul"))
        report = self.machine.run(self.program, "--check", script, status=1).stdout
        self.assertIn("[use-after-consume]", report)
        self.assertNotIn("[bad-settings]", report)

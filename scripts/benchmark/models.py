"""The rows for imported models, tuning libraries and large workspaces."""

import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import model_inputs as shapes
from bench import Bench, Row, peak_megabytes, run, timed
from client import Message, Server

Clock = Callable[[Callable[[], object]], float]
SIZES = (shapes.TILE_SIZES, "tile_sizes [16]")
LONGEST_WAIT = 100


def processor_time(work: Callable[[], object]) -> float:
    """Of all other processes, in milliseconds: jobs end without being waited for."""

    def used() -> float:
        user, nice, system = map(int, Path("/proc/stat").read_text().split()[1:4])
        return (user + nice + system) / os.sysconf("SC_CLK_TCK") - time.process_time()

    start = used()
    work()
    return 1000 * (used() - start)


def edit_tile_size(server: Server, clock: Clock, previewed: Message | None = None) -> float:
    """Changes the last such tile size of the open file, and previews its step or `previewed`."""
    old, new = SIZES if server.version % 2 else reversed(SIZES)
    edit = server.edit(old, new)
    where = previewed or {
        "textDocument": {"uri": server.uri},
        "position": server.position_of(new),
    }

    def work() -> None:
        server.write(edit)
        preview = server.request("transform/preview", {**where, "ops": True})
        step = "step %c16" if server.version % 2 == 0 else "step %c8"
        if preview["status"] != "applied" or step not in preview["after"]:
            raise RuntimeError(f"no preview of the edit: {preview.get('reason')}")

    elapsed = clock(work)
    server.settle()
    return elapsed


def edit_to_preview(
    bench: Bench, script: Path, *peer: str | Path, clock: Clock = timed
) -> tuple[float, float]:
    with Server(bench.tool, True) as server:
        server.open(script)
        return bench.in_turn(
            lambda: edit_tile_size(server, clock),
            lambda: clock(lambda: run(bench.mlir_opt, *peer, "--transform-interpreter")),
        )


def edit_of(bench: Bench, text: str, *flags: str, clock: Clock = timed) -> tuple[float, float]:
    path = bench.write("open.mlir", text)
    return edit_to_preview(bench, path, path, *flags, clock=clock)


def preloading(library: Path) -> str:
    return f"--transform-preload-library=transform-library-paths={library}"


def edit_of_library(bench: Bench) -> tuple[float, float]:
    library = bench.write("library.mlir", shapes.module(shapes.LAST_HELPER))
    text = shapes.helper_runs_last(500, shapes.DECLARATION)
    script = bench.write("open.mlir", "// transform-lsp: library=library.mlir\n" + text)
    with Server(bench.tool, True) as server:
        server.open(script)
        last = {"textDocument": {"uri": server.uri}, "position": server.position_of("include")}
        server.open(library)
        return bench.in_turn(
            lambda: edit_tile_size(server, timed, last),
            lambda: timed(
                lambda: run(bench.mlir_opt, script, preloading(library), "--transform-interpreter")
            ),
        )


def edit_beside_weights(bench: Bench, megabytes: int) -> tuple[float, float]:
    payload = bench.write("weights.mlir", shapes.inline_weights(megabytes))
    text = shapes.module(shapes.entry(*shapes.TILE_ALL))
    script = bench.write("open.mlir", "// transform-lsp: payload=weights.mlir\n" + text)
    return edit_to_preview(bench, script, payload, preloading(script))


def memory_of_check(bench: Bench, text: str) -> tuple[float, float]:
    path = bench.write("checked.mlir", text)
    return bench.in_turn(
        lambda: peak_megabytes(bench.tool, "--check", path),
        lambda: peak_megabytes(bench.mlir_opt, path, "--transform-interpreter"),
    )


def search(bench: Bench, method: str, users: int) -> tuple[float, float]:
    """The time of a first request on a library's sequence, and the longest of hovers beside it."""
    folder = bench.folder / f"workspace{users}"
    if not folder.exists():
        bench.write(f"{folder.name}/library.mlir", shapes.module(shapes.LAST_HELPER))
        for number in range(users):
            bench.write(f"{folder.name}/users/{number}.mlir", shapes.LIBRARY_USER)
    with Server(bench.tool, True, root=folder) as server:
        server.open(folder / "library.mlir")
        params = {
            "textDocument": {"uri": server.uri},
            "position": server.position_of("helper"),
            "context": {"includeDeclaration": False},
            "newName": "other",
            "query": "none",
        }
        waits = []

        def work() -> None:
            asked = server.ask(method, params)
            while asked not in server.answers:
                waits.append(timed(lambda: server.request("textDocument/hover", params)))
            answer = server.result(asked)
            if method != "workspace/symbol" and str(answer).count("/users/") < users:
                raise RuntimeError(f"{method} has missed a user")

        return timed(work), max(waits)


def search_growth(bench: Bench, method: str) -> tuple[float, float]:
    return bench.in_turn(
        lambda: search(bench, method, 5000)[0], lambda: search(bench, method, 500)[0]
    )


def hover_beside(bench: Bench, method: str) -> tuple[float, float]:
    return bench.in_turn(lambda: search(bench, method, 5000)[1], lambda: LONGEST_WAIT)


def hover_beside_edit(bench: Bench, text: str) -> tuple[float, float]:
    """The longest of the hovers that are sent from an edit until its preview has come."""
    with Server(bench.tool, True) as server:
        server.open(bench.write("open.mlir", text))

        def longest() -> float:
            server.write(server.edit("transform.yield", " transform.yield"))
            document: Message = {"textDocument": {"uri": server.uri}}
            on_keyword = {**document, "position": server.position_of("named_sequence")}
            asked, waits = server.ask("transform/preview", {**document, "ops": True}), []
            while asked not in server.answers:
                waits.append(timed(lambda: server.request("textDocument/hover", on_keyword)))
            server.result(asked)
            return max(waits)

        return bench.in_turn(longest, lambda: LONGEST_WAIT)


def model_rows(bench: Bench) -> list[Row]:
    one_function, matchers = shapes.foreach_tiling(1500), shapes.matcher_library(200, 2000)
    first, sections = shapes.helper_runs_first(500), shapes.many_sections(200)
    last = shapes.helper_runs_last(500, shapes.LAST_HELPER)
    references, rename = "textDocument/references", "textDocument/rename"
    return [
        ("Model: check of a foreach over 1,500 ops", 1.25, partial(bench.check, one_function)),
        ("Model: ten times that foreach", 12, partial(bench.growth, shapes.foreach_tiling, 1500)),
        ("Model: check of 200 matchers over 2,000 ops", 1.25, partial(bench.check, matchers)),
        (
            "Model: check of 200 matchers that compare sizes",
            1.25,
            lambda: bench.check(shapes.matcher_library(200, 2000, by_size=True)),
        ),
        ("Model: edit of the first helper", 1.25, partial(edit_of, bench, first)),
        (
            "Model: edit of the first helper, processor time",
            1.5,
            partial(edit_of, bench, first, clock=processor_time),
        ),
        ("Model: edit of the last helper", 0.25, partial(edit_of, bench, last)),
        ("Model: edit of the last step's library", 0.25, partial(edit_of_library, bench)),
        *(
            (
                f"Model: edit beside {size} MB of weights",
                0.1,
                partial(edit_beside_weights, bench, size),
            )
            for size in (50, 500)
        ),
        (
            "Model: edit of 1 section in 200",
            0.1,
            partial(edit_of, bench, sections, "--split-input-file"),
        ),
        (
            "Model: check of 200 MB of resources",
            1.25,
            lambda: bench.check(shapes.resource_weights(200)),
        ),
        (
            "Model: memory in MB, 200 MB of resources",
            1.25,
            lambda: memory_of_check(bench, shapes.resource_weights(200)),
        ),
        (
            "Model: ten times the results of a split_handle",
            12,
            partial(bench.growth, shapes.one_split, 5000),
        ),
        *(
            (f"Workspace: {method}, ten times the files", 12, partial(search_growth, bench, method))
            for method in (references, rename)
        ),
        *(
            (f"Workspace: longest hover beside {method}", 1, partial(hover_beside, bench, method))
            for method in (references, rename, "workspace/symbol")
        ),
        *(
            (
                f"Model: longest hover beside an edit, {what}",
                1,
                partial(hover_beside_edit, bench, text),
            )
            for what, text in (
                ("one function", one_function),
                ("matchers", matchers),
                ("500 functions", first),
                ("200 sections", sections),
            )
        ),
    ]

#!/usr/bin/env python3
"""Checks where the static analysis takes each op's results to lie against where mlir-opt puts them.

A case applies one op. Then, for each two handles, mlir-opt tells whether the ops of one lie in
those of the other, and --static tells whether consuming that other makes the first stale.

A file in `placements/` is a payload and its cases, each after a line `// case: NAME`. A handle
whose name starts with `%_` is left out. What no script can tell is marked, and must then occur:

    // doubt: %a %b %c    consuming %a gives a needless warning on %b and on %c
    // limit: %a %b %c    consuming %a makes %b and %c stale with no finding

Needless warnings are allowed without a mark on empty handles, and on those that the test adds.
"""

import argparse
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

from comparison import STALE_RULE
from drivers import MlirOpt, Outcome, Tool, ToolFault, program
from probes import COUNT
from script_text import ENTRY_POINT, HANDLE, Script, indent

Pair = tuple[str, str]

CONSUME = "transform.named_sequence @consume(%any: !op {transform.consumed}) { transform.yield }"
# Reports the size of the first handle with all in it, of the second, and of their union.
OVERLAP = """\
transform.named_sequence @overlap(%a: !op {transform.readonly}, %b: !op {transform.readonly}) {
  %nested = transform.foreach %a : !op -> !op {
  ^bb0(%one: !op):
    %all = transform.structured.match in %one : (!op) -> !op
    transform.yield %all : !op
  }
  %first = transform.merge_handles deduplicate %nested : !op
  %second = transform.merge_handles deduplicate %b : !op
  %union = transform.merge_handles deduplicate %nested, %b : !op
  %i = transform.num_associations %first : (!op) -> !param
  %j = transform.num_associations %second : (!op) -> !param
  %k = transform.num_associations %union : (!op) -> !param
  %sizes = transform.merge_handles %i, %j, %k : !param
  transform.debug.emit_param_as_remark %sizes, "overlap" : !param
  transform.yield
}""".splitlines()
OP_NAME = re.compile(r'see current operation: [^"]*"([\w.]+)"\(')


class BrokenCase(Exception):
    """mlir-opt does not apply it."""


@dataclass(frozen=True)
class Case:
    name: str
    payload: str
    statements: list[str]
    doubts: set[Pair]
    limits: set[Pair]

    def handles(self) -> list[str]:
        results = (line.partition("transform.")[0] for line in self.statements)
        names = [name for text in results for name in HANDLE.findall(text)]
        return [name for name in names if not name.startswith("%_")]

    def script(self, further: list[str], payload: bool = True) -> Script:
        head = f"transform.named_sequence {ENTRY_POINT}(%root: !op {{transform.readonly}}) {{"
        body = indent([*self.statements, *further, "transform.yield"])
        helpers = OVERLAP if payload else [CONSUME]
        return Script((*helpers, head, *body, "}"), self.payload if payload else "")


def marked(mark: str, lines: list[str]) -> set[Pair]:
    lists = [HANDLE.findall(line) for line in lines if line.startswith(f"// {mark}:")]
    return {(consumed, used) for consumed, *others in lists for used in others}


def read_cases(path: Path) -> list[Case]:
    payload, *sections = path.read_text().split("// case: ")
    cases = []
    for section in sections:
        name, *lines = section.strip().splitlines()
        statements = [line for line in lines if not line.startswith("//")]
        marks = marked("doubt", lines), marked("limit", lines)
        cases.append(Case(f"{path.stem}: {name}", payload, statements, *marks))
    return cases


def apply(mlir_opt: MlirOpt, script: Script) -> Outcome:
    outcome = mlir_opt.run(script, "--mlir-print-op-generic")
    if not outcome.accepted:
        errors = [d.message for d in outcome.diagnostics if d.severity == "error"]
        raise BrokenCase("; ".join(errors) or "mlir-opt crashes")
    return outcome


def parent_of(child: str, name: str, options: str = "") -> str:
    return f"{name}_parent = transform.get_parent_op {child} {{{options}}} : (!op) -> !op"


def op_names(mlir_opt: MlirOpt, case: Case) -> dict[str, list[str]]:
    """The name of each op in each handle of the case, and of the parent of each."""
    own = case.handles()
    names: dict[str, list[str]] = {f"{h}{suffix}": [] for h in own for suffix in ("", "_parent")}
    parents = [parent_of(handle, handle, "allow_empty_results") for handle in own]
    remarks = [f'transform.debug.emit_remark_at {h}, "{h}" : !op' for h in names]
    diagnostics = apply(mlir_opt, case.script(parents + remarks)).diagnostics
    for remark, note in zip(diagnostics, diagnostics[1:]):
        if remark.message in names and (name := OP_NAME.match(note.message)):
            names[remark.message].append(name[1])
    if not any(names.values()):
        raise BrokenCase("no handle holds an op")
    return names


@dataclass(frozen=True)
class Probe:
    """A handle whose fate is compared, under the name that marks and messages give it."""

    name: str
    handle: str
    op_names: list[str]

    def consumer(self) -> str:
        """A step that suits the ops, since that tells what a parent of unknown name is."""
        if "func.func" in self.op_names:
            return f'transform.apply_registered_pass "cse" to {self.handle} : (!op) -> !op'
        return f"transform.include @consume failures(propagate) ({self.handle}) : (!op) -> ()"


def add_probes(case: Case, names: dict[str, list[str]]) -> tuple[list[str], list[Probe]]:
    """The case's handles, the parents of those with one op, and a match for each op name."""
    statements: list[str] = []
    probes: list[Probe] = []

    def add_filled(handle: str, held: list[str]) -> None:
        """Only a handle that is known not to be empty can give an error."""
        probes.append(Probe(handle, f"{handle}_filled", held))
        statements.append(
            f"{handle}_filled = transform.split_handle {handle}"
            " {pass_through_empty_handle = false, overflow_result = 0} : (!op) -> !op"
        )

    for handle in case.handles():
        if not names[handle]:
            probes.append(Probe(handle, handle, []))
            continue
        add_filled(handle, names[handle])
        parent = f"{handle}_parent"
        if len(names[parent]) == 1 and names[parent] != ["builtin.module"]:
            statements.append(parent_of(f"{handle}_filled", handle))
            probes.append(Probe(parent, parent, names[parent]))
    for name in sorted({name for p in probes for name in p.op_names} - {"builtin.module"}):
        handle = "%each_" + name.replace(".", "_")
        match = f'transform.structured.match ops{{["{name}"]}} in %root : (!op) -> !op'
        statements.append(f"{handle} = {match}")
        add_filled(handle, [name])
    return statements, probes


def overlaps(mlir_opt: MlirOpt, case: Case, further: list[str], pairs: list[Pair]) -> set[Pair]:
    call = "transform.include @overlap failures(propagate) ({}, {}) : (!op, !op) -> ()"
    outcome = apply(mlir_opt, case.script(further + [call.format(*pair) for pair in pairs]))
    reports = [d.message for d in outcome.diagnostics if d.message.startswith("overlap")]
    sizes = ([int(size) for size in COUNT.findall(report)] for report in reports)
    return {pair for pair, (a, b, union) in zip(pairs, sizes, strict=True) if union < a + b}


def static_verdicts(
    tool: Tool, case: Case, further: list[str], probes: list[Probe], folder: Path
) -> dict[Pair, str]:
    """The severity of the finding on the second handle once the first is consumed."""
    paths = {probe.handle: folder / f"{probe.name[1:]}.mlir" for probe in probes}
    for probe in probes:
        uses = [f"transform.print {used.handle} : !op" for used in probes if used != probe]
        script = case.script([*further, probe.consumer(), *uses], payload=False)
        paths[probe.handle].write_text(script.text())
    findings = tool.check(list(paths.values()), "--static")
    return {
        (consumed, finding.subject): finding.severity
        for consumed, path in paths.items()
        for finding in findings[path]
        if finding.rule == STALE_RULE
    }


def allowed_verdicts(case: Case, consumed: Probe, used: Probe, is_stale: bool) -> set[str]:
    pair = consumed.name, used.name
    if is_stale:
        return {"nothing"} if pair in case.limits else {"error", "warning"}
    if pair in case.doubts:
        return {"warning"}
    is_strict = set(pair) <= set(case.handles()) and consumed.op_names and used.op_names
    return {"nothing"} if is_strict else {"nothing", "warning"}


def judge(tool: Tool, mlir_opt: MlirOpt, case: Case, folder: Path, sums: Counter[str]) -> list[str]:
    further, probes = add_probes(case, op_names(mlir_opt, case))
    pairs = {(a.handle, b.handle): (a, b) for a, b in permutations(probes, 2)}
    stale = overlaps(mlir_opt, case, further, list(pairs))
    verdicts = static_verdicts(tool, case, further, probes, folder)
    faults = []
    for pair, (consumed, used) in pairs.items():
        verdict = verdicts.pop(pair, "nothing")
        truth = "stale" if pair in stale else "alive"
        sums[f"{truth}: {verdict}"] += 1
        if verdict not in allowed_verdicts(case, consumed, used, pair in stale):
            faults.append(
                f"consuming {consumed.name} leaves {used.name} {truth}; --static gives {verdict}"
            )
    return faults + sorted({f"{used} is called stale within the case" for _, used in verdicts})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--tool", type=program, required=True, metavar="PATH")
    parser.add_argument("--mlir-opt", type=program, required=True, metavar="PATH")
    parser.add_argument("--only", default="", metavar="TEXT", help="cases with this in their name")
    arguments = parser.parse_args()
    files = sorted(Path(__file__).with_name("placements").glob("*.txt"))
    cases = [case for file in files for case in read_cases(file) if arguments.only in case.name]

    sums: Counter[str] = Counter()
    failed = 0
    with tempfile.TemporaryDirectory(prefix="placements-") as temporary:
        mlir_opt = MlirOpt(arguments.mlir_opt, Path(temporary))
        for case in cases:
            try:
                faults = judge(Tool(arguments.tool), mlir_opt, case, Path(temporary), sums)
            except (BrokenCase, ToolFault) as fault:
                faults = [str(fault)]
            failed += bool(faults)
            for text in faults:
                print(f"FAILED {case.name}: {text}", flush=True)
    print(f"{len(cases) - failed} of {len(cases)} cases agree. Pairs of handles:")
    for label, count in sorted(sums.items()):
        print(f"  {label:<16}{count:>6}")
    return 1 if failed or not cases else 0


if __name__ == "__main__":
    sys.exit(main())

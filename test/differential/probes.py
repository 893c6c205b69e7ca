"""Asks mlir-opt about a run by adding ops to the script that leave the payload as it is."""

import re
from dataclasses import dataclass

from drivers import MlirOpt
from script_text import HANDLE, Script

# Reports how many ops a handle holds, then how many the module has without and with those. It
# compares addresses only, so it is safe on erased ops. Being a callee, it leaves no handle behind.
CENSUS = """
transform.named_sequence @census(%modules: !op {transform.readonly},
                                 %watched: !op {transform.readonly}) {
  %sizes = transform.foreach %modules : !op -> !param {
  ^bb0(%module: !op):
    %all = transform.structured.match in %module : (!op) -> !op
    %both = transform.merge_handles deduplicate %all, %watched : !op
    %without = transform.num_associations %all : (!op) -> !param
    %with = transform.num_associations %both : (!op) -> !param
    %pair = transform.merge_handles %without, %with : !param
    transform.yield %pair : !param
  }
  %held = transform.num_associations %watched : (!op) -> !param
  %counts = transform.merge_handles %held, %sizes : !param
  transform.debug.emit_param_as_remark %counts, "census" : !param
  transform.yield
}"""
COUNT = re.compile(r"(\d+) : i64")


def remark(line: int, text: str, op: str) -> str:
    """Reports the parameter that an op makes. Remarks are not buffered, so a crash loses none."""
    return (
        f"%probe{line} = transform.{op} -> !param "
        f'transform.debug.emit_param_as_remark %probe{line}, "{text}" : !param'
    )


@dataclass(frozen=True)
class Probes:
    """The evidence comes from mlir-opt alone, so that the tool cannot vouch for itself."""

    mlir_opt: MlirOpt
    script: Script

    def reached_lines(self) -> list[int]:
        """The statements that mlir-opt starts, in order, also where it then crashes."""
        statements = filter(self.script.is_statement, self.script.lines())
        marks = {line: remark(line, "reached", "param.constant 0 : i64") for line in statements}
        outcome = self.mlir_opt.run(self.script.with_prefixes(marks))
        return [d.line for d in outcome.diagnostics if d.line and d.message.startswith("reached")]

    def rejects_a_read(self, handle: str, line: int) -> bool:
        """Whether mlir-opt calls the handle stale if a step reads it just before that line."""
        read = remark(line, "read", f"num_associations {handle} : ({self._type_of(handle)})")
        return self.mlir_opt.run(self.script.with_prefixes({line: read})).stale_line == line

    def loses_payload(self, handle: str, line: int) -> bool:
        """Whether, on the way to that line, the handle gets shorter or points at an erased op."""
        definition = self._definition_of(handle)
        blocks = self.script.ancestors(line)
        on_the_way = [
            n
            for n in range(definition + 1, line + 1)
            if self.script.is_statement(n) and self.script.ancestors(n)[0] in blocks
        ]
        start = remark(definition, "defined", "param.constant 0 : i64")
        if self._type_of(handle) == "!value":
            probes = {
                n: remark(n, "census", f"num_associations {handle} : (!value)") for n in on_the_way
            }
        else:
            # The module outlives every step. A clone that `alternatives` works on lies in none.
            start += (
                f" %module = transform.get_parent_op {handle} "
                '{op_name = "builtin.module", deduplicate, allow_empty_results} : (!op) -> !op'
            )
            call = f"transform.include @census failures(propagate) (%module, {handle})"
            probes = dict.fromkeys(on_the_way, call + " : (!op, !op) -> ()")
        probes[on_the_way[0]] = f"{start} {probes[on_the_way[0]]}"
        probes[self.script.lines().start] = " ".join(CENSUS.split())

        held_at_first = None
        for diagnostic in self.mlir_opt.run(self.script.with_prefixes(probes)).diagnostics:
            if diagnostic.message.startswith("defined"):
                held_at_first = None
            elif diagnostic.message.startswith("census"):
                held, *in_module = map(int, COUNT.findall(diagnostic.message))
                held_at_first = held if held_at_first is None else held_at_first
                if held < held_at_first or len(set(in_module)) > 1:
                    return True
        return False

    def _definition_of(self, handle: str) -> int:
        return next(n for n in self.script.lines() if handle in HANDLE.findall(self.script.at(n)))

    def _type_of(self, handle: str) -> str:
        definition = self.script.at(self._definition_of(handle))
        return "!value" if definition.endswith("-> !value") else "!op"

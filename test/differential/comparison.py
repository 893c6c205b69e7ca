"""Compares what the tool says about one script with what mlir-opt does."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

from drivers import Finding, Outcome
from probes import Probes
from script_text import Script

STALE_RULE = "use-after-consume"


class Check(Enum):
    VERDICT = "--check reports an error if and only if mlir-opt rejects"
    LINE = "The error is on the statement that mlir-opt names"
    OUTPUT = "--preview prints what mlir-opt prints"
    STATIC_ERROR = "mlir-opt confirms each --static error that it reaches"
    STALE_USE = "--static flags the stale use that mlir-opt reports"


class BlindSpot(Enum):
    """A stale use that the interpreter's check lets pass, and that a probe has shown to be one."""

    CALL = "a called sequence consumed the payload, and it is gone"
    YIELD = "a yield passes the handle on, and mlir-opt rejects any other use there"


@dataclass
class Result:
    passed: Counter[Check] = field(default_factory=Counter)
    disagreements: list[tuple[Check, str]] = field(default_factory=list)
    blind_spots: set[BlindSpot] = field(default_factory=set)
    # The static errors that could be judged, and those that mlir-opt did not get to.
    reached: list[Finding] = field(default_factory=list)
    unreached: list[Finding] = field(default_factory=list)
    flagged_as_error: bool = False
    # The statement to drop so that a further run shows what this one could not.
    obstacle: int | None = None


def errors_in(findings: list[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]


def listed(findings: list[Finding]) -> str:
    return "; ".join(map(str, findings)) or "no error"


@dataclass
class Comparison:
    script: Script
    outcome: Outcome
    probes: Probes
    checked: list[Finding]
    static: list[Finding]
    preview: Callable[[], bytes | None]
    result: Result = field(default_factory=Result)

    def run(self) -> Result:
        unseen = {e: spot for e in errors_in(self.checked) if (spot := self.blind_spot_of(e))}
        self.result.blind_spots = set(unseen.values())
        if unseen:
            # From there on mlir-opt may read freed memory, so what it does proves nothing.
            self.result.obstacle = min((error.line for error in unseen), key=self.reached.index)
        else:
            self.compare_verdict()
            self.compare_line()
            self.compare_output()
        self.confirm_static_errors(unseen)
        self.find_stale_use()
        if self.result.obstacle is None and self.result.unreached and not self.outcome.accepted:
            self.result.obstacle = self.failed_step()
        return self.result

    @cached_property
    def reached(self) -> list[int]:
        return self.probes.reached_lines()

    def record(self, check: Check, agrees: bool, tool_says: str) -> None:
        if agrees:
            self.result.passed[check] += 1
        else:
            self.result.disagreements.append(
                (check, f"mlir-opt {self.describe_outcome()}\nthe tool: {tool_says}")
            )

    def describe_outcome(self) -> str:
        if self.outcome.accepted:
            return "accepts"
        if self.outcome.error:
            uses = "".join(f", used on line {line}" for line in self.outcome.rival_consumers)
            return f"rejects line {self.outcome.line}: {self.outcome.error.message}{uses}"
        return "crashes or hangs" if self.outcome.aborted else "rejects, naming no statement"

    def failed_step(self) -> int | None:
        """Where the entry point stopped, though the failure may lie in a call or in the payload."""
        if self.outcome.rival_consumers:
            return self.outcome.rival_consumers[-1]
        line = self.outcome.line
        if line and self.script.is_in_entry_point(line):
            return line
        steps = [n for n in self.reached if self.script.is_in_entry_point(n)]
        return next((n for n in reversed(steps) if not self.script.is_yield(n)), None)

    def stops_at(self, error: Finding) -> bool:
        """Whether mlir-opt fails on that statement, and for a stale use, because of one."""
        if error.line in self.outcome.rival_consumers:
            return True
        if error.rule == STALE_RULE:
            return self.outcome.stale_line == error.line
        if self.outcome.line is None and not self.outcome.accepted:
            return self.reached[-1:] == [error.line]
        return self.outcome.line == error.line

    def blind_spot_of(self, error: Finding) -> BlindSpot | None:
        if error.rule != STALE_RULE or self.stops_at(error) or error.line not in self.reached:
            return None
        handle, line = error.subject, error.line
        if self.script.is_yield(line) and self.probes.rejects_a_read(handle, line):
            return BlindSpot.YIELD
        if "through this call" in error.related and self.probes.loses_payload(handle, line):
            return BlindSpot.CALL
        return None

    def compare_verdict(self) -> None:
        errors = errors_in(self.checked)
        self.record(Check.VERDICT, bool(errors) != self.outcome.accepted, listed(errors))

    def compare_line(self) -> None:
        """Static errors stay below the point of failure, but none may be on a step that worked."""
        if self.outcome.line is None:
            return
        errors = errors_in(self.checked)
        agrees = any(self.stops_at(error) for error in errors) and not any(
            error.line != self.outcome.line and error.line in self.reached for error in errors
        )
        self.record(Check.LINE, agrees, listed(errors))

    def compare_output(self) -> None:
        if self.outcome.accepted:
            preview = self.preview()
            tool_says = "nothing to show" if preview is None else "another output"
            self.record(Check.OUTPUT, preview == self.outcome.output, tool_says)

    def confirm_static_errors(self, unseen: dict[Finding, BlindSpot]) -> None:
        """A static error says that its statement fails whenever it runs."""
        shown = {(error.line, error.subject) for error in unseen}
        for error in errors_in(self.static):
            confirmed = self.stops_at(error) or (error.line, error.subject) in shown
            if confirmed or self.is_reached(error.line):
                self.result.reached.append(error)
                self.record(Check.STATIC_ERROR, confirmed, str(error))
            else:
                self.result.unreached.append(error)

    def is_reached(self, line: int) -> bool:
        """A line that is no statement holds nothing that mlir-opt could have left unseen."""
        if line not in self.script.lines() or not self.script.is_statement(line):
            return True
        obstacle = self.result.obstacle
        sound = self.reached[: self.reached.index(obstacle) + 1] if obstacle else self.reached
        return line in sound

    def find_stale_use(self) -> None:
        if self.outcome.stale_line is None:
            return
        stale_uses = [finding for finding in self.static if finding.rule == STALE_RULE]
        flags = {f.severity for f in stale_uses if f.line == self.outcome.stale_line}
        self.result.flagged_as_error = "error" in flags
        self.record(Check.STALE_USE, bool(flags & {"error", "warning"}), listed(stale_uses))

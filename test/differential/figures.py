"""Sums up the comparisons, and tells whether the sample was rich enough to mean anything."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum

from comparison import BlindSpot, Check, Comparison
from drivers import Finding, Outcome
from generator import FEATURES

# The share of the drawn scripts that must be accepted, and the share that must be stale.
LEAST_SHARE = 0.15


class Verdict(Enum):
    ACCEPTED = "mlir-opt applies it"
    STALE = "mlir-opt rejects a stale handle"
    FAILED = "mlir-opt rejects it for another reason"
    ABORTED = "mlir-opt crashes or hangs"


def verdict_of(outcome: Outcome) -> Verdict:
    if outcome.accepted:
        return Verdict.ACCEPTED
    if outcome.aborted:
        return Verdict.ABORTED
    return Verdict.STALE if outcome.stale_line else Verdict.FAILED


@dataclass
class Figures:
    features: set[str] = field(default_factory=set)
    drawn: Counter[Verdict] = field(default_factory=Counter)
    shortened: int = 0
    malformed: set[int] = field(default_factory=set)
    passed: Counter[Check] = field(default_factory=Counter)
    failed: Counter[Check] = field(default_factory=Counter)
    flagged_as_error: int = 0
    # Each static error once, however many shortened scripts repeat it.
    static_errors: set[tuple[int, str, str]] = field(default_factory=set)
    reached_errors: set[tuple[int, str, str]] = field(default_factory=set)
    blind_spots: Counter[BlindSpot] = field(default_factory=Counter)
    in_blind_spot: int = 0
    # Of the drawn scripts that mlir-opt applies, by whether they have regions.
    accepted: Counter[bool] = field(default_factory=Counter)
    warned: Counter[bool] = field(default_factory=Counter)
    with_dead_error: int = 0

    def add(self, index: int, is_drawn: bool, comparison: Comparison) -> None:
        script, result = comparison.script, comparison.result
        if any(finding.rule == "syntax-error" for finding in comparison.static):
            self.malformed.add(index)
        self.passed += result.passed
        self.failed.update(check for check, _ in result.disagreements)
        self.flagged_as_error += result.flagged_as_error
        self.blind_spots.update(result.blind_spots)
        self.in_blind_spot += bool(result.blind_spots)

        def identity(error: Finding) -> tuple[int, str, str]:
            statement = script.at(error.line) if error.line in script.lines() else error.message
            return index, statement, error.subject

        self.static_errors.update(map(identity, result.reached + result.unreached))
        self.reached_errors.update(map(identity, result.reached))
        if not is_drawn:
            self.shortened += 1
            return
        self.drawn[verdict_of(comparison.outcome)] += 1
        if comparison.outcome.accepted:
            self.accepted[script.has_regions()] += 1
            self.with_dead_error += bool(result.unreached)
            self.warned[script.has_regions()] += any(
                finding.severity == "warning" for finding in comparison.static
            )

    def gaps(self) -> list[str]:
        """What makes the sample degenerate."""
        gaps = [f"never drawn: {feature}" for feature in FEATURES if feature not in self.features]
        gaps += [f"index {index} does not parse" for index in sorted(self.malformed)]
        for verdict in (Verdict.ACCEPTED, Verdict.STALE):
            if self.drawn[verdict] < LEAST_SHARE * self.drawn.total():
                gaps.append(f"too few scripts where {verdict.value}")
        if not self.drawn[Verdict.FAILED]:
            gaps.append(f"no script where {Verdict.FAILED.value}")
        made = self.passed + self.failed
        return gaps + [f"never checked: {check.value}" for check in Check if not made[check]]

    def table(self) -> str:
        def share(part: int, whole: int) -> str:
            return f"{part} of {whole}"

        made = self.passed + self.failed
        unreached = self.static_errors - self.reached_errors
        rows: list[tuple[str, object]] = [
            ("Schedules drawn", self.drawn.total()),
            *((f"  {verdict.value}", self.drawn[verdict]) for verdict in Verdict),
            ("Further scripts, made by dropping a statement that stopped a run", self.shortened),
            *((check.value, share(self.passed[check], made[check])) for check in Check),
            ("  as an error", self.flagged_as_error),
            ("Static errors never reached", share(len(unreached), len(self.static_errors))),
            (
                "Scripts with an error that mlir-opt misses, not in the first three checks",
                self.in_blind_spot,
            ),
            *((f"  {spot.value}", self.blind_spots[spot]) for spot in BlindSpot),
            (
                "Applied schedules with a static error in code that does not run",
                share(self.with_dead_error, self.accepted.total()),
            ),
            ("Static warnings on a schedule that mlir-opt applies", ""),
            ("  without regions", share(self.warned[False], self.accepted[False])),
            ("  with regions", share(self.warned[True], self.accepted[True])),
        ]
        width = max(len(label) for label, _ in rows)
        return "\n".join(f"{label:<{width}}  {value!s:>12}".rstrip() for label, value in rows)

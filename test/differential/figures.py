"""Sums up the comparisons, and tells whether the sample was rich enough to mean anything."""

from collections import Counter
from dataclasses import dataclass, field
from enum import Enum

from comparison import STALE_RULE, BlindSpot, Check, Comparison
from drivers import Finding, Outcome
from generator import FEATURES

# The share of the drawn scripts that must be accepted, and the share that must be stale.
LEAST_SHARE = 0.15


class Verdict(Enum):
    ACCEPTED = "mlir-opt applies it"
    STALE = "mlir-opt rejects a stale handle"
    FAILED = "mlir-opt rejects it for another reason"
    ABORTED = "mlir-opt crashes or hangs"


class Concern(Enum):
    """Why an applied script has a static warning. One with several counts as the first."""

    OVERLAP = "handles that may overlap, and here do not or are empty"
    ITERATION = "a foreach that would fail if it ran twice"
    UNCHECKED = "a stale use that the run confirms and mlir-opt does not check"
    OTHER_RULE = "only rules other than use-after-consume"


def concern_of(comparison: Comparison) -> Concern | None:
    # Where the run did not get, the static finding stays, and confirms nothing.
    confirmed = {
        (f.line, f.subject)
        for f in comparison.checked
        if f.rule == STALE_RULE and (f.severity == "error" or "survive" in f.message)
    }

    def concern(warning: Finding) -> Concern:
        if warning.rule != STALE_RULE:
            return Concern.OTHER_RULE
        if (warning.line, warning.subject) in confirmed:
            return Concern.UNCHECKED
        return Concern.ITERATION if "previous iteration" in warning.message else Concern.OVERLAP

    found = {concern(finding) for finding in comparison.static if finding.severity == "warning"}
    return next((candidate for candidate in Concern if candidate in found), None)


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
    warned: Counter[tuple[bool, Concern]] = field(default_factory=Counter)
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
            if concern := concern_of(comparison):
                self.warned[script.has_regions(), concern] += 1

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
        ]
        for regions, label in ((False, "without"), (True, "with")):
            counts = [(f"  {c.value}", self.warned[regions, c]) for c in Concern]
            warned = share(sum(count for _, count in counts), self.accepted[regions])
            rows += [(f"Applied schedules {label} regions that get a static warning", warned)]
            rows += counts
        width = max(len(label) for label, _ in rows)
        return "\n".join(f"{label:<{width}}  {value!s:>12}".rstrip() for label, value in rows)

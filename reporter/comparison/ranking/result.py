"""A ranking, as the writers are handed it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from reporter.arrays import Ints
from reporter.comparison.bootstrap import Bootstrap, Resampled
from reporter.comparison.change import Change
from reporter.comparison.evaluated_run import EvaluatedRun
from reporter.comparison.regressions import Regression
from reporter.comparison.run import Run
from reporter.gates.doubts import ReviewedDoubt
from reporter.gates.rules import Gate


@dataclass(frozen=True)
class Standing:
    name: str
    """Unique in the ranking."""
    given: int
    """Its place among the runs as they were given, from 0."""
    run: Run
    """On the images, classes, labels and settings that all share."""
    resampled: Resampled
    errors_by_image: Ints
    value: float
    low: float
    high: float
    """The 95% interval of the value itself."""
    from_leader: Change
    """With the paired interval of this one pair."""
    is_surely_behind: bool
    """With all pairs of runs allowed for."""
    objection: str
    """A clause on why the leader's lead over it cannot be trusted, or nothing."""
    leader_falls_short: Sequence[Regression]
    """What would surely fall if the leader replaced it."""
    identical_to: str | None
    """The first run with the same predictions."""
    doubts: Sequence[ReviewedDoubt]
    notes: Sequence[str]
    gates: Sequence[Gate]

    @property
    def tied_with_best(self) -> bool:
        return not self.is_surely_behind or bool(self.objection)

    @property
    def is_in_doubt(self) -> bool:
        return any(not doubt.accepted for doubt in self.doubts)

    @property
    def passed(self) -> bool:
        return all(gate.passed for gate in self.gates)


@dataclass(frozen=True)
class Step:
    """From one run to the next, in the order in which they were given."""

    before: str
    after: str
    change: Change
    fixed: int
    regressed: int
    mended: Sequence[Regression]
    broke: Sequence[Regression]


@dataclass(frozen=True)
class SharedErrors:
    """What every run gets wrong at its own best threshold. The likeliest faults of the labels come first."""

    missed: Ints
    """Objects."""
    false_alarms: Ints
    """The leader's predictions."""


@dataclass(frozen=True)
class RankingResult:
    standings: Sequence[Standing]
    """Best first."""
    leader: EvaluatedRun
    bootstrap: Bootstrap
    steps: Sequence[Step]
    shared_errors: SharedErrors
    verdict: str
    sentence: str
    summary: dict[str, Any] = field(default_factory=dict)
    """What compare.json holds. It is added last, as it is made from the rest."""

    name = "ranking"
    """Of its folder, by default."""

    @property
    def title(self) -> str:
        return f"Ranking of {len(self.standings)} runs"

    @property
    def as_given(self) -> list[Standing]:
        return sorted(self.standings, key=lambda standing: standing.given)

    @property
    def gates(self) -> list[Gate]:
        return [gate for standing in self.standings for gate in standing.gates]

"""Scores all of a condition's slices at once, and proposes the strongest to be tested properly."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from reporter.arrays import NONE, Floats, Ints, ratio
from reporter.explain.causes.candidates import Candidates, Ranges
from reporter.explain.causes.regression import Fit, Outcome, strength

FEWEST_EXCESS = 4
LEAST_LOG_ODDS = 0.45
_LEAST_EXCESS_SHARE, _LEAST_EXCESS_RATE = 0.02, 0.03
_MOST_STRATA = 60  # the rarer classes share one row of the tables
_FEWEST_CLASS_OBJECTS = 30
_VARIANCE, _EXCESS = 2, 3  # places among the four sums of a table
_LARGEST_SLICE = 0.85
_NESTED_PER_TEST = 2  # slices that lie within each other are far from independent tests


@dataclass(frozen=True)
class Chance:
    """Of naming a slice where nothing is wrong. Each is shared evenly among kinds, then among slices."""

    overall: float
    per_class: float = 0


@dataclass(frozen=True)
class Proposal:
    table: "Table"
    ranges: Ranges
    label: int
    bar: float
    """The z-score to reach."""
    merit: float
    """By how much its squared z-score passes the bar. The highest is retested first."""


class Table:
    """One condition's rows by stratum and bin. It scores as if rows failed independently, which flatters."""

    def __init__(
        self, candidates: Candidates, strata: tuple[Ints, Ints], outcome: Outcome, chance: Chance
    ) -> None:
        row, labels = strata
        condition = candidates.condition
        self.candidates, self._labels, self._binary = candidates, labels, outcome.binary
        self._cell = row * candidates.bins + candidates.bin
        self._rows, self._errors = self._sums(None), self._sums(outcome.errors)
        self._fewest = max(FEWEST_EXCESS, _LEAST_EXCESS_SHARE * self._errors.sum())
        self._largest = condition.largest_share if condition else _LARGEST_SLICE
        self._own = np.flatnonzero((labels != NONE) & (self._rows.sum(axis=1) >= _FEWEST_CLASS_OBJECTS))
        is_named = bool(condition and condition.is_named)
        tests = len(candidates) if is_named else max(1, len(candidates) / _NESTED_PER_TEST)
        self._bar = _bar(chance.overall / tests)
        self._union_bar = _any_union_bar(chance.overall, len(candidates)) if is_named and tests > 2 else None
        if chance.per_class and len(self._own) and len(labels) > 1 and condition and condition.by_class:
            self._class_bar = _bar(chance.per_class / tests / len(self._own))
        else:
            self._own = self._own[:0]

    def best(self, fit: Fit, candidates: Candidates | None = None) -> Iterator[Proposal]:
        """The strongest slice over all classes, within one class, and of several named values together."""
        candidates = self.candidates if candidates is None else candidates
        expected, every_class = self._sums(fit.expected), np.array([NONE])
        # Four sums, by stratum and bin: rows, expected errors, their variance, and the excess of errors.
        table = np.array([self._rows, expected, self._sums(fit.variance), self._errors - expected])
        yield from self._strongest(candidates, table[:, None], every_class, self._bar)
        if len(own := self._own):
            yield from self._strongest(candidates, table[:, own, None], self._labels[own], self._class_bar)
        if self._union_bar:
            by_bin = table.sum(axis=1)
            # The 1 keeps a value with a handful of rows from looking the worst.
            unions = candidates.worst_together(by_bin[_EXCESS] / (by_bin[_VARIANCE] + 1))
            yield from self._strongest(unions, table[:, None], every_class, self._union_bar)

    def _strongest(
        self, candidates: Candidates, table: Floats, labels: Ints, bar: float
    ) -> Iterator[Proposal]:
        """`table` holds the four sums by each of `labels`, the strata that it speaks of, and bin."""
        inside, whole = _against_the_rest(candidates, table)
        rows, _, variance, excess = inside
        # With much data every slice differs from the rest. It must also differ by enough to matter.
        cost = excess / (1 - ratio(rows, whole[0]).clip(max=_LARGEST_SLICE))
        is_strong = excess >= LEAST_LOG_ODDS * variance
        is_costly = cost >= np.maximum(self._fewest, _LEAST_EXCESS_RATE * rows)
        is_testable = (rows <= self._largest * whole[0]) & (variance > 1e-6)
        row, index = np.nonzero(is_strong & is_costly & is_testable)
        if not len(row):
            return
        score = strength(
            excess[row, index], variance[row, index], inside[:2, row, index], whole[:2, row, 0], self._binary
        )
        best = int(score.argmax())
        if score[best] >= bar**2:
            weight = candidates.condition.weight if candidates.condition else 1
            ranges, label = candidates.ranges(index[best]), int(labels[row[best]])
            yield Proposal(self, ranges, label, bar, merit=score[best] * weight - bar**2)

    def _sums(self, weights: Floats | None) -> Floats:
        shape = len(self._labels), self.candidates.bins
        return np.bincount(self._cell, weights, shape[0] * shape[1]).reshape(shape).astype(float, copy=False)


def tables_of(outcome: Outcome, candidates: Sequence[Candidates], chance: Chance) -> list[Table]:
    """No chance is spent on slices that are empty, or hold everything."""
    sizes = np.bincount(outcome.stratum)
    labels = np.argsort(-sizes, kind="stable")[: min(_MOST_STRATA, np.count_nonzero(sizes))]
    row_of = np.full(len(sizes), len(labels))
    row_of[labels] = np.arange(len(labels))
    if np.count_nonzero(sizes) > len(labels):
        labels = np.append(labels, [NONE])
    by_stratum = row_of.take(outcome.stratum), labels
    pooled = np.zeros_like(outcome.stratum), np.array([NONE])
    candidates = [usable for each in candidates if len(usable := _usable(each))]
    kinds = Counter(each.kind for each in candidates)

    def share(kind: str) -> Chance:
        return Chance(chance.overall / len(kinds) / kinds[kind], chance.per_class / len(kinds) / kinds[kind])

    return [
        Table(each, by_stratum if each.condition else pooled, outcome, share(each.kind))
        for each in candidates
    ]


def _usable(candidates: Candidates) -> Candidates:
    rows = candidates.sums(np.bincount(candidates.bin, minlength=candidates.bins).astype(float))
    return candidates.only((rows > 0) & (rows < len(candidates.bin)))


def _against_the_rest(candidates: Candidates, table: Floats) -> tuple[Floats, Floats]:
    """The four sums by label and slice, and by label."""
    by_stratum, inside = table.sum(axis=3, keepdims=True), candidates.sums(table.sum(axis=2))
    # A slice is measured against the rest of each stratum, so take out its share of the stratum's excess.
    variance = candidates.sums(table[_VARIANCE])
    share = variance / (by_stratum[_VARIANCE] + 1e-12)
    inside[_EXCESS] -= (share * by_stratum[_EXCESS]).sum(axis=1)
    inside[_VARIANCE] -= (share * variance).sum(axis=1)
    return inside, by_stratum.sum(axis=2)


def _bar(chance: float) -> float:
    return -NormalDist().inv_cdf(chance)


def _any_union_bar(chance: float, values: int) -> float:
    """For a union that was chosen by its errors: Bonferroni's over all unions, or Scheffé's if lower."""
    spread = 2 / (9 * values)
    chi_square = values * (1 - spread + _bar(chance) * spread**0.5) ** 3  # Wilson and Hilferty's quantile
    return min(_bar(chance / 2**values), float(np.sqrt(chi_square)))

"""How many errors to expect, given what is already accounted for, and whether a slice has more than that."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reporter.arrays import NONE, Bools, Floats, Ints

_RIDGE = 0.25  # keeps the effect of a level with no errors, or nothing else, finite
_SWEEPS = 4
_FEWEST_SPARE_GROUPS = 7
_MOST_COMBINATIONS_PER_ROW = 4  # beyond it, finding the cells takes longer than they save
_TINY = 1e-12


@dataclass(frozen=True)
class Outcome:
    """Either whether each object was missed, or how many false alarms each image has."""

    errors: Floats
    binary: bool
    stratum: Ints
    """What is always accounted for: an object's class, or how many objects an image has."""
    given: Sequence[Ints] = ()
    """Further factors that are always accounted for."""

    def variance(self, expected: Floats) -> Floats:
        return expected * (1 - expected) if self.binary else expected


@dataclass(frozen=True)
class Fit:
    """A logistic or Poisson model with an effect for each level of each factor."""

    outcome: Outcome
    cell: Ints
    """Per row. Rows share a cell if they share all the levels that were fitted, and so their odds."""
    odds: Floats
    """Per cell. Or the rate, for counts."""
    factors: Sequence[Ints] = ()
    """Each cell's level."""
    effects: Sequence[Floats] = ()
    """Both are those that were added last."""

    @cached_property
    def expected(self) -> Floats:
        return _expected(self.outcome, self.odds).take(self.cell)

    @cached_property
    def variance(self) -> Floats:
        return self.outcome.variance(self.expected)

    def adding(self, factors: Sequence[Ints], sweeps: int = _SWEEPS) -> "Fit":
        """Fits more factors, and the strata again, on top of this fit, by Newton's steps on one at a time."""
        factors = [*factors, self.outcome.stratum]
        cell, member = _cells([self.cell, *factors])
        factors = [each.take(member).astype(np.intp, copy=False) for each in factors]
        rows, errors = np.bincount(cell), np.bincount(cell, self.outcome.errors)
        effects = [np.zeros(int(each.max()) + 1) for each in factors]
        observed, odds = [np.bincount(each, errors) for each in factors], self.odds.take(self.cell[member])
        for _ in range(sweeps):
            for level, effect, seen in zip(factors, effects, observed, strict=True):
                expected = _expected(self.outcome, odds)
                slope = seen - np.bincount(level, rows * expected) - _RIDGE * effect
                curvature = np.bincount(level, rows * self.outcome.variance(expected)) + _RIDGE
                step = (slope / curvature).clip(-1.5, 1.5)
                effect += step
                odds *= np.exp(step).take(level)
        return Fit(self.outcome, cell, odds, factors, effects)

    def expected_without(self, factor: int) -> Floats:
        """As if every row were at level 0 of that factor."""
        effect = self.effects[factor]
        odds = self.odds * np.exp(effect[0] - effect).take(self.factors[factor])
        return _expected(self.outcome, odds).take(self.cell)


def fit_strata(outcome: Outcome) -> Fit:
    mean = (outcome.errors.sum() + 0.5) / (len(outcome.errors) + 1)
    odds = np.array([mean / (1 - mean) if outcome.binary else mean])
    return Fit(outcome, np.zeros(len(outcome.errors), np.intp), odds).adding(outcome.given)


def strength(excess: Floats, variance: Floats, inside: Floats, whole: Floats, binary: bool) -> Floats:
    """The square of a z-score for `excess` errors. `inside` and `whole` stack rows and expected errors.

    It is a likelihood ratio, scaled to the given variance. The plain score, excess squared over variance,
    would make much of a handful of errors where few are expected.
    """
    deviance, precision = np.zeros_like(excess), np.zeros_like(excess)
    for (rows, expected), change in ((inside, excess), (whole - inside, -excess)):
        for usual, sign in ((expected, 1), (rows - expected, -1))[: 1 + binary]:
            usual = np.maximum(usual, _TINY)
            seen = np.maximum(usual + sign * change, _TINY)
            deviance += 2 * (seen * np.log(seen / usual) - seen + usual)
            precision += 1 / usual
    return deviance / (precision * variance)


def z_score(fit: Fit, inside: Bools, scope: Bools, groupings: Sequence[Ints]) -> float:
    """How surely the rows `inside` have more errors than the rest of `scope`, where groups fail together."""
    outcome, rows = fit.outcome, slice(None) if scope.all() else np.flatnonzero(scope)
    inside, stratum, errors = inside[rows], outcome.stratum[rows], outcome.errors[rows]
    expected, weight = fit.expected[rows], fit.variance[rows]
    by_stratum = np.bincount(stratum, weight)

    def within_strata(values: Floats) -> Floats:
        return values - (np.bincount(stratum, weight * values) / (by_stratum + _TINY)).take(stratum)

    # Membership of the slice, less the slice's share of the row's stratum.
    plain = within_strata(inside.astype(float))
    plain_variance = (weight * plain**2).sum() + _TINY
    part = np.array([[inside.sum()], [expected[inside].sum()]])
    whole = np.array([[len(inside)], [expected.sum()]])

    # The slice's own effect is taken out first, or it would pass for rows that fail together.
    shifted = expected + (plain * (errors - expected)).sum() / plain_variance * weight * plain
    shifted = shifted.clip(1e-3, 1 - 1e-3 if outcome.binary else None)
    residual, deviation = errors - shifted, np.sqrt(outcome.variance(shifted))

    contrast = within_strata(_discounted(plain, groupings[0][rows], residual, deviation))
    contrast *= plain_variance / ((weight * contrast * plain).sum() + _TINY)
    excess, variance = (contrast * (errors - expected)).sum(), (weight * contrast**2).sum() + _TINY

    def allowing_for(group: Ints) -> float:
        groups = spread_over(group, weight)
        spare = groups - min(int(np.count_nonzero(by_stratum)), groups / 2)
        between = (np.bincount(group, weight * plain) ** 2 / (np.bincount(group, weight) + _TINY)).sum()
        if spare < _FEWEST_SPARE_GROUPS and between > plain_variance / 2:
            return 0.0  # the slice merely tells a handful of groups apart
        inflation = max(1.0, _inflation(group, contrast, residual, deviation))
        corrected = np.array([max(excess - inflation / 2, 0.0)])  # for continuity, by half a group's worth
        square = strength(corrected, variance * inflation, part, whole, outcome.binary).clip(0)[0]
        # A few groups say little about how groups vary: Student's t, with Satterthwaite's degrees of freedom.
        freedom = spare / (1.001 - 1 / inflation) ** 2
        return float(np.sqrt(freedom * np.log1p(square / freedom)))

    return min(allowing_for(group[rows]) for group in groupings)


def within_groups(fit: Fit, inside: Bools, scope: Bools, group: Ints) -> tuple[float, float]:
    """A z-score against the other rows of the same groups, and what the slice's whole effect would give."""
    errors, own = fit.outcome.errors, fit.adding([group], sweeps=3)
    weight, contrast = own.variance * scope, inside.astype(float)
    for level in (group, fit.outcome.stratum) * 2:
        mean = np.bincount(level, weight * contrast) / (np.bincount(level, weight) + _TINY)
        contrast = (contrast - mean.take(level)) * scope
    deviation = np.sqrt((weight * contrast**2).sum()) + _TINY

    def log_odds_over_expected(rows: Bools) -> float:
        seen, expected, count = errors[rows].sum() + 0.5, fit.expected[rows].sum() + 0.5, rows.sum() + 1
        return float(np.log(seen / (count - seen) * (count - expected) / expected))

    effect = log_odds_over_expected(inside) - log_odds_over_expected(scope & ~inside)
    return float((contrast * (errors - own.expected)).sum() / deviation), float(effect * deviation)


def spread_over(group: Ints, weights: Floats) -> float:
    """How many equal groups would hold the weights as evenly as these do."""
    held = np.bincount(group, weights)
    return float(held.sum() ** 2 / (np.square(held).sum() + _TINY))


def _cells(factors: Sequence[Ints]) -> tuple[Ints, Ints]:
    """A number per row that only rows with the same levels share, and a row for each number.

    A fit then takes its steps on hundreds of cells instead of every object.
    """
    rows = np.arange(len(factors[0]))
    cell, member = np.zeros_like(rows), rows[:1]
    for factor in factors:
        levels = int(factor.max()) + 1
        if len(member) * levels > _MOST_COMBINATIONS_PER_ROW * len(rows):
            return rows, rows
        combination = cell * levels + factor
        row_of = np.full(len(member) * levels, NONE)
        row_of[combination] = rows
        occurs = row_of != NONE
        cell, member = (np.cumsum(occurs) - 1).take(combination), row_of.compress(occurs)
    return cell, member


def _expected(outcome: Outcome, odds: Floats) -> Floats:
    return odds / (1 + odds) if outcome.binary else odds


def _discounted(contrast: Floats, image: Ints, residual: Floats, deviation: Floats) -> Floats:
    """Makes the image the unit: the more its rows fail together, the less a full image outweighs others.

    These are the weights of generalised least squares, for rows that are all equally correlated.
    """
    correlation = float(np.clip(_correlation(image, residual, deviation), 0, 0.9))
    sizes, shared = np.bincount(image), np.bincount(image, contrast * deviation)
    discount = correlation / (1 + correlation * (sizes - 1)) * shared
    return contrast - discount.take(image) / deviation


def _squares(group: Ints, values: Floats) -> tuple[float, float]:
    """Summed over groups, and over rows."""
    return float(np.square(np.bincount(group, values)).sum()), float(np.square(values).sum()) + _TINY


def _correlation(group: Ints, residual: Floats, deviation: Floats) -> float:
    (seen, seen_alone), (possible, possible_alone) = _squares(group, residual), _squares(group, deviation)
    pairs = possible - possible_alone
    return min(1, (seen - seen_alone) / pairs) if pairs > 1e-6 else 0


def _inflation(group: Ints, contrast: Floats, residual: Floats, deviation: Floats) -> float:
    """By how much the groups raise the variance: as seen in this slice, or in the data at large."""
    dispersion = np.square(residual).sum() / np.square(deviation).sum()
    shared, alone = _squares(group, contrast * deviation)
    at_large = float(dispersion) + _correlation(group, residual, deviation) * (shared / alone - 1)
    return max(at_large, _squares(group, contrast * residual)[0] / alone)

"""95% intervals on one run's numbers: how far they would move on another sample of such images.

Resampling a large run takes many times as long as diagnosing it. So this works out, in one pass, how much
each number would change if each unit of images weighed a little more. The squares of those changes add up
to the variance that resampling the same units gives.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from reporter.arrays import Bools, Floats, Ints, mean_of_defined, ratio
from reporter.match.criteria import OWN_CRITERION
from reporter.measure.counts import Status
from reporter.measure.evaluation import Evaluation
from reporter.measure.precision import Curves, criterion_curves
from reporter.measure.resamples import FEWEST_STRETCHES, units_of

FEWEST_OBJECTS = 20
"""With fewer, a class's recall is uncertain by more than 0.2 either way."""
_Z = 1.959964
_MOST_CELLS = 200_000
"""Of classes by units. Beyond that, units share a column, which keeps the sum's variance."""
_FEWEST_COLUMNS = 500


class Interval(NamedTuple):
    """Of one number, or of one per class. NaN where that is undefined."""

    low: Floats
    high: Floats


class _Ap(NamedTuple):
    uninterpolated: Floats
    """Per class."""
    changes: Floats
    """Per class and unit."""


@dataclass(frozen=True)
class Uncertainty:
    units: int
    """The independent images, groups of duplicates or stretches of frames."""
    overall: dict[str, Interval]
    classes: dict[str, Interval]
    """Of `ap` and `recall`."""
    too_few: Ints
    """The classes that have objects, but too few to judge, or on too few units."""


def uncertainty_of(evaluation: Evaluation) -> Uncertainty:
    dataset, outcomes = evaluation.dataset, evaluation.outcomes
    cells, by_class, overall = _Cells(evaluation), outcomes.by_class, outcomes.overall
    objects, predictions = dataset.objects, dataset.predictions
    tp = cells.counts(objects.label, objects.image, outcomes.objects == Status.TP)
    fp = cells.counts(predictions.label, predictions.image, outcomes.predictions == Status.FP)
    class_units = np.count_nonzero(cells.objects, axis=1)

    def of_classes(values: Floats, changes: Floats) -> Interval:
        return _interval(values, changes, class_units, by_class.objects)

    def of_ratio(value: Floats, part: Floats, whole: Floats) -> Interval:
        part, whole = part.sum(axis=0), whole.sum(axis=0)
        return _interval(value, ratio(part - value * whole, whole.sum()), np.count_nonzero(whole))

    def of_mean(ap: Floats, influence: _Ap) -> Interval:
        mean, present = mean_of_defined(ap), class_units > 0
        units = class_units[present, None]
        # A class on few units varies more than it shows. One on a single unit comes and goes with it.
        alone = (ap[present, None] - mean) * (cells.objects[present] > 0)
        by_class = np.where(units > 1, influence.changes[present] * units / np.maximum(units - 1, 1), alone)
        changes = ratio(by_class.sum(axis=0), present.sum())
        low, high = _interval(mean, changes, np.count_nonzero(cells.objects.any(axis=0)))
        # Interpolation keeps a curve's chance peaks, which flatters a small set. Beyond a standard error,
        # what it adds is no chance, and would be there on any number of images.
        added = mean - mean_of_defined(influence.uninterpolated)
        return Interval(np.maximum(low - np.clip(added, 0, np.linalg.norm(changes)), 0), high)

    at_own, at_half, over_steps = _ap_changes(evaluation, cells)
    recall_changes = ratio(tp - by_class.recall[:, None] * cells.objects, by_class.objects[:, None])
    is_thin = (by_class.objects < FEWEST_OBJECTS) | (class_units < FEWEST_STRETCHES)
    return Uncertainty(
        units=cells.units.count,
        overall={
            "map": of_mean(evaluation.ap, at_own),
            "map50": of_mean(evaluation.ap_by_iou[0], at_half),
            "map50_95": of_mean(evaluation.ap_by_iou.mean(axis=0), over_steps),
            "precision": of_ratio(overall.precision, tp, tp + fp),
            "recall": of_ratio(overall.recall, tp, cells.objects),
            "f1": of_ratio(overall.f1, 2 * tp, tp + fp + cells.objects),
        },
        classes={
            "ap": of_classes(evaluation.ap, at_own.changes),
            "recall": of_classes(by_class.recall, recall_changes),
        },
        too_few=np.flatnonzero(is_thin & (by_class.objects > 0)),
    )


class _Cells:
    """Tables with a row per class and a column per unit."""

    def __init__(self, evaluation: Evaluation) -> None:
        dataset = evaluation.dataset
        self.units, classes = units_of(dataset.images), len(dataset.classes)
        columns = min(self.units.count, max(_FEWEST_COLUMNS, _MOST_CELLS // max(classes, 1)))
        self._shape, self._column = (classes, columns), self.units.of_image % columns
        self.objects = self.counts(dataset.objects.label, dataset.objects.image, dataset.objects.counted)

    def of(self, label: Ints, image: Ints) -> Ints:
        return self._column.take(image) + label * np.int64(self._shape[1])

    def sums(self, cell: Ints, amount: Floats | None = None) -> Floats:
        table = np.bincount(cell, amount, self._shape[0] * self._shape[1])
        return table.reshape(self._shape).astype(float, copy=False)

    def counts(self, label: Ints, image: Ints, chosen: Bools) -> Floats:
        rows = np.flatnonzero(chosen)
        return self.sums(self.of(label[rows], image[rows]))


def _ap_changes(evaluation: Evaluation, cells: _Cells) -> tuple[_Ap, _Ap, _Ap]:
    """Of the AP at its own IoU, at IoU 0.5, and over all the IoU steps."""
    matching = evaluation.matching
    influence = _ApInfluence(evaluation, cells)
    curves = criterion_curves(
        matching, matching.step_criteria, evaluation.curves.objects, influence.may_be_fp
    )
    steps = list(zip(matching.step_criteria, curves, strict=True))
    at_half = influence.summed(steps[:1])
    at_own = (
        at_half if (matching.iou == 0.5).all() else influence.summed([(OWN_CRITERION, evaluation.curves)])
    )
    parts = zip(at_half, influence.summed(steps[1:]), strict=True)
    return at_own, at_half, _Ap(*((first + rest) / len(steps) for first, rest in parts))


class _ApInfluence:
    """AP is the sum of the precisions at a class's true positives, over its number of objects.

    So an object lowers it, and so does any prediction, through the precision of each later true positive. A
    true positive also adds its own precision, and raises the later ones.
    """

    def __init__(self, evaluation: Evaluation, cells: _Cells) -> None:
        matching, predictions = evaluation.matching, evaluation.dataset.predictions
        self._matches, self._cells, self._objects = matching.matches, cells, evaluation.curves.objects
        self._cell = matching.ranking.by_rank(cells.of, predictions.label, predictions.image)
        self.may_be_fp = matching.checked_by_rank
        self._class_starts = matching.ranking.class_starts

    def summed(self, criteria: Iterable[tuple[int, Curves]]) -> _Ap:
        matches, classes = self._matches, len(self._objects)
        # Per match: what it adds, and what each prediction up to it takes from its precision.
        added, taken = np.zeros((2, len(matches.rank)))
        area, counts_anyway = np.zeros(classes), self.may_be_fp[matches.rank]
        for criterion, curves in criteria:
            is_hit = (matches.hits & 1 << criterion) != 0
            hits, starts = np.flatnonzero(is_hit), np.searchsorted(curves.label, np.arange(classes + 1))
            per_prediction = 1 / curves.counted
            precision = (np.arange(1, len(hits) + 1) - starts[curves.label]) * per_prediction
            class_end = starts[1:][curves.label]
            lowered = precision * per_prediction
            raised = _sums_ahead(per_prediction)
            np.add.at(added, hits, precision + raised[:-1] - raised.take(class_end))
            np.add.at(taken, hits, lowered)
            area += np.bincount(curves.label, precision, classes)

            # An ignored prediction takes nothing after all, and a true positive always does.
            is_ignored = (matches.ignored & 1 << criterion) != 0
            odd = np.flatnonzero(counts_anyway & is_ignored & ~is_hit | ~counts_anyway & is_hit)
            if not len(odd):
                continue
            ahead = _sums_ahead(lowered)
            its_share = ahead[np.searchsorted(hits, odd)] - ahead[starts[matches.label[odd] + 1]]
            added[odd] += np.where(counts_anyway[odd], its_share, -its_share)

        changes = self._cells.sums(self._cell[matches.rank], added) - self._taken_by_predictions(taken)
        ap = ratio(area, self._objects)
        return _Ap(ap, ratio(changes - ap[:, None] * self._cells.objects, self._objects[:, None]))

    def _taken_by_predictions(self, taken: Floats) -> Floats:
        matches, ranks = self._matches, len(self._cell)
        # The sum over the matches from each rank to its class's end. It only changes at a match.
        ahead = _sums_ahead(taken)
        by_rank = np.repeat(ahead, np.diff(matches.rank, prepend=-1, append=ranks - 1))
        of_later_classes = ahead[np.searchsorted(matches.rank, self._class_starts[1:])]
        for (start, stop), later in zip(pairwise(self._class_starts.tolist()), of_later_classes, strict=True):
            by_rank[start:stop] -= later
        by_rank *= self.may_be_fp
        return self._cells.sums(self._cell, by_rank)


def _sums_ahead(values: Floats) -> Floats:
    """The sum from each row to the last, and then 0."""
    sums = np.zeros(len(values) + 1)
    np.cumsum(values[::-1], out=sums[-2::-1])
    return sums


def _interval(value: ArrayLike, changes: Floats, units: ArrayLike, most: ArrayLike = np.inf) -> Interval:
    """Wilson's, for the number of independent trials that would vary as much, and at `most` that many.

    It stays within 0 and 1, and has a width even at a perfect score, which no resample would show.
    """
    value, units = np.asarray(value, float), np.asarray(units)
    freedom = np.maximum(units - 1, 1)
    variance = (changes**2).sum(axis=-1) * units / freedom
    student = _Z + (_Z**3 + _Z) / (4 * freedom) + (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / (96 * freedom**2)
    trials = np.minimum(ratio(value * (1 - value), variance), most) * (_Z / student) ** 2
    shows_its_spread = (units >= FEWEST_STRETCHES) & (variance > 1e-12) & (trials > 0)
    pull = ratio(_Z**2, np.where(shows_its_spread, trials, units))
    centre = (value + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * (value * (1 - value)).clip(0) + pull**2 / 4) / (1 + pull)
    return Interval((centre - reach).clip(0, value), (centre + reach).clip(value, 1))

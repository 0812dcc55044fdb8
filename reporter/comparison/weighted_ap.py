"""The AP of many resamples at once. Drawing an image twice changes no match, so nothing is matched again.

Precision peaks only at a true positive that a false alarm follows. Sparse products give the weight of the
true positives and of all predictions up to each peak, and the rest is measure/precision.py's arithmetic.
"""

import numpy as np
from scipy.sparse import csr_array

from reporter.arrays import Floats, Ints, is_run_start
from reporter.comparison.segmented_scan import SegmentedScan
from reporter.match.criteria import OWN_CRITERION
from reporter.match.protocols import PROTOCOLS
from reporter.measure.evaluation import Evaluation
from reporter.measure.precision import Curves, criterion_curves, levels_reached
from reporter.measure.resamples import Units


class WeightedAp:
    def __init__(self, evaluation: Evaluation, units: Units, steps: slice = slice(None)) -> None:
        """`steps` picks the IoU steps that are averaged."""
        matching, ranks = evaluation.matching, _Ranks(evaluation, units)
        chosen = matching.step_criteria[steps]
        of_steps = criterion_curves(matching, chosen, evaluation.curves.objects, ranks.counts_as_fp)
        curves = dict(zip(chosen, of_steps, strict=True))
        self._steps, self._own = len(curves), 0
        if (matching.iou != 0.5).any():  # else the own criterion is the first step
            curves[OWN_CRITERION], self._own = evaluation.curves, self._steps
        self._criteria = [_Criterion(ranks, criterion, each) for criterion, each in curves.items()]
        peaks = np.unique(np.concatenate([criterion.peaks for criterion in self._criteria]))
        self._possible_fp = _RunningWeight(ranks, np.flatnonzero(ranks.counts_as_fp), peaks)
        self._rows = [self._possible_fp.rows(criterion.hits.scan.ranks) for criterion in self._criteria]
        self._levels = PROTOCOLS[matching.protocol].recall_levels

    def __call__(self, weights: Floats, objects: Floats) -> tuple[Floats, Floats, Floats]:
        """AP at each class's own IoU, at the first step and over the steps, given `objects` per class."""
        possible_fp = self._possible_fp(weights).reshape(-1, weights.shape[1])
        divisor = np.maximum(objects, 1).astype(weights.dtype)
        areas = [
            criterion.area(weights, possible_fp.take(rows, axis=0), divisor)
            for criterion, rows in zip(self._criteria, self._rows, strict=True)
        ]
        over_steps = sum(areas[: self._steps]) / self._steps
        whole = np.where(objects > 0, divisor if self._levels is None else len(self._levels), np.nan)
        return areas[self._own] / whole, areas[0] / whole, over_steps / whole


class _Ranks:
    """What is known of the predictions, by rank."""

    def __init__(self, evaluation: Evaluation, units: Units) -> None:
        self.matching, self.units, self.classes = evaluation.matching, units, len(evaluation.dataset.classes)
        order, predictions = self.matching.ranking.order, evaluation.dataset.predictions
        self.image, self.label = predictions.image[order], predictions.label[order]
        self.counts_as_fp = ~self.matching.unchecked[order]


class _RunningWeight:
    """The weight of the `counted` ranks from the start of a class up to each rank of `at`. Both ascend."""

    def __init__(self, ranks: _Ranks, counted: Ints, at: Ints, amount: Ints | None = None) -> None:
        self.scan = SegmentedScan(at, ranks.label[at])
        # Each rank is added at the next of `at`, unless that belongs to another class.
        position = np.searchsorted(self.scan.in_order, counted)
        kept = np.append(ranks.label[self.scan.in_order], [-1])[position] == ranks.label[counted]
        self._counter = ranks.units.counter(
            self.scan.row(position[kept]),
            ranks.image[counted[kept]],
            len(self.scan.in_order),
            None if amount is None else amount[kept],
        )

    def rows(self, ranks: Ints) -> Ints:
        """For each rank, the row of the flattened result for the last of `at` that is not after it."""
        return self.scan.row(np.searchsorted(self.scan.in_order, ranks, side="right") - 1)

    def __call__(self, weights: Floats) -> Floats:
        return self.scan.running_sum((self._counter @ weights).reshape(self.scan.depth, -1, weights.shape[1]))


class _Criterion:
    """The precision-recall curves at one IoU threshold."""

    def __init__(self, ranks: _Ranks, criterion: int, curves: Curves) -> None:
        matches, self._levels = ranks.matching.matches, PROTOCOLS[ranks.matching.protocol].recall_levels
        hit = matches.hits >> criterion & 1
        hits = matches.rank[hit != 0]
        false_alarms = curves.counted - np.arange(len(hits))
        # A peak is the last true positive before the next false alarm, or the last of its class.
        self.peaks = hits[np.roll(is_run_start(false_alarms) | is_run_start(curves.label), -1)]
        self.hits = _RunningWeight(ranks, hits, self.peaks)
        scan = self.hits.scan

        # All criteria share the running weight of the predictions that count as FP if unmatched. Here an
        # ignored one must be taken off it, and a true positive that is not among them added.
        ignored = matches.ignored >> criterion & 1
        correction = hit - (hit | ignored) * ranks.counts_as_fp[matches.rank]
        rows = np.flatnonzero(correction)
        self._correction = None
        if len(rows):
            at = np.union1d(matches.rank[rows], scan.ranks[0, scan.first])
            self._correction = _RunningWeight(ranks, matches.rank[rows], at, correction[rows])
            self._correction_rows = self._correction.rows(scan.ranks)
        columns = np.arange(len(scan.label))
        self._by_class = csr_array(
            (np.ones(len(columns), np.float32), (scan.label, columns)), (ranks.classes, len(columns))
        )

    def area(self, weights: Floats, counted: Floats, objects: Floats) -> Floats:
        """Under each class's curve, with recall in the protocol's levels if it has any, else in objects.

        `counted` is the shared running weight at each peak, and gets overwritten.
        """
        scan, hits = self.hits.scan, self.hits(weights)
        if self._correction:
            counted += self._correction(weights).reshape(-1, weights.shape[1])[self._correction_rows]
        precision = np.divide(hits, np.maximum(counted, 1, out=counted), out=counted)
        envelope = scan.maximum_ahead(precision)
        reached = hits if self._levels is None else _levels_reached(hits, objects[scan.label], self._levels)
        # Each step in recall times the best precision from there on.
        area = (reached[0] - scan.before(reached[-1])) * envelope[0]
        for row in range(1, scan.depth):
            area += (reached[row] - reached[row - 1]) * envelope[row]
        by_class: Floats = self._by_class @ area
        return by_class


def _levels_reached(hits: Floats, objects: Floats, levels: Floats) -> Floats:
    """A recall lies on a level or between two, and each of those answers is looked up. Overwrites `hits`."""
    gaps = len(levels) - 1
    table = levels_reached(np.arange(2 * gaps + 1) / (2 * gaps), levels).astype(hits.dtype)
    hits *= gaps
    hits /= objects
    half_gaps = np.floor(hits)
    half_gaps += np.ceil(hits, out=hits)
    return table.take(half_gaps.astype(np.intp), out=hits, mode="clip")

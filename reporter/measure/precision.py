"""Average precision. Precision only rises at a true positive, so only their places in the ranking matter."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from reporter.arrays import Bools, Floats, Ints, ratio
from reporter.config.settings import Protocol
from reporter.match.criteria import mask_of
from reporter.match.matching import Matching
from reporter.match.protocols import COCO_RECALL_LEVELS, PROTOCOLS

RECALL_LEVELS = COCO_RECALL_LEVELS
"""Where curves are sampled to be stored and drawn, whatever the protocol."""


def levels_reached(recall: Floats, levels: Floats) -> Ints:
    """How many of the evenly spaced `levels` lie at or below each recall."""
    nearest = (recall * (len(levels) - 1) + 0.5).astype(np.int64)
    nearest += levels[nearest] <= recall
    return nearest


@dataclass(frozen=True)
class _Peaks:
    """The true positives after which a class's precision falls, or its curve ends."""

    label: Ints
    hits: Ints
    """The class's true positives so far."""
    envelope: Floats
    """The best precision at this recall or beyond."""

    def rise(self, totals: Ints) -> Ints:
        """By how much a running total has risen since the class's previous peak."""
        risen = totals.copy()
        risen[1:] -= totals[:-1] * (self.label[1:] == self.label[:-1])
        return risen


@dataclass(frozen=True)
class Curves:
    """Every class's precision against recall, as its true positives by class and falling confidence."""

    label: Ints
    counted: Ints
    """How many predictions of the class count, right or wrong, up to and including this one."""
    objects: Ints
    """Per class."""

    def _peaks(self) -> _Peaks:
        starts = np.searchsorted(self.label, np.arange(len(self.objects) + 1))
        # A true positive right before another has the lower precision and the lower recall.
        is_peak = np.ones(len(self.label), bool)
        is_peak[:-1] = self.counted[1:] - self.counted[:-1] != 1
        is_peak[starts[starts > 0] - 1] = True
        rows = np.flatnonzero(is_peak)
        label = self.label[rows]
        hits = rows + 1 - starts[label]
        precision = hits / self.counted[rows]
        # A running maximum from the end. Lifting each class above the next keeps it within its class.
        lift = (len(self.objects) - 1 - label) * 2.0
        envelope = np.maximum.accumulate((precision + lift)[::-1])[::-1] - lift
        return _Peaks(label, hits, envelope)

    def _new_levels(self, peaks: _Peaks, levels: Floats) -> Ints:
        """How many recall levels each peak is the first to reach."""
        return peaks.rise(levels_reached(peaks.hits / self.objects[peaks.label], levels))

    def average_precision(self, protocol: Protocol) -> Floats:
        """Per class: the mean precision at the protocol's recall levels, or the area under the curve."""
        peaks, levels = self._peaks(), PROTOCOLS[protocol].recall_levels
        if levels is None:
            widths, whole = peaks.rise(peaks.hits), self.objects
        else:
            widths, whole = self._new_levels(peaks, levels), len(levels) * (self.objects > 0)
        return ratio(np.bincount(peaks.label, peaks.envelope * widths, len(self.objects)), whole)

    def sampled(self) -> Floats:
        """Precision at `RECALL_LEVELS`, shape (classes, levels). NaN for a class without objects."""
        peaks = self._peaks()
        new_levels = self._new_levels(peaks, RECALL_LEVELS)
        reached = np.bincount(peaks.label, new_levels, len(self.objects))
        is_reached = np.arange(len(RECALL_LEVELS)) < reached[:, None]
        precision = np.zeros(is_reached.shape)
        precision[is_reached] = np.repeat(peaks.envelope, new_levels)
        precision[self.objects == 0] = np.nan
        return precision

    def mean_sampled(self) -> Floats:
        """The mean of `sampled` over the classes that have objects."""
        present = self.objects > 0
        return ratio(self.sampled()[present].sum(axis=0), present.sum())


def criterion_curves(
    matching: Matching, criteria: range, objects: Ints, counts_as_fp: Bools, admitted: Bools | None = None
) -> Iterator[Curves]:
    """The curves under each of up to 15 criteria, given the number of `objects` per class.

    By rank, `counts_as_fp` marks the predictions that are false positives unless they match, and
    `admitted` those that take part at all.
    """
    matches, mask = matching.matches, mask_of(criteria)
    hits = matches.hits & mask
    if admitted is not None:
        hits *= admitted.take(matches.rank)
    # The criteria under which a match keeps the prediction from being a false positive.
    not_fp = (hits | matches.ignored & mask) * counts_as_fp.take(matches.rank)
    rows = np.flatnonzero((hits | not_fp) != 0)
    hits = (hits[rows] >> criteria.start).astype(np.int16)
    not_fp = (not_fp[rows] >> criteria.start).astype(np.int16)
    rank, label = matches.rank[rows], matches.label[rows].astype(np.int64)

    # Count each class's predictions once as if none matched, then correct that for each criterion.
    total = running_total(counts_as_fp)
    if_unmatched = total[1:].take(rank) - total[matching.ranking.class_starts].take(label)
    return corrected_curves(label, if_unmatched, hits, not_fp, objects, len(criteria))


def corrected_curves(
    label: Ints, if_unmatched: Ints, hits: Ints, not_fp: Ints, objects: Ints, bits: int
) -> Iterator[Curves]:
    """The curves under each of the lowest `bits` of `hits` and `not_fp`. Rows are matches, by rank.

    `if_unmatched` is how many predictions of the class would count up to each, if none had matched.
    """
    class_starts = np.searchsorted(label, np.arange(len(objects)))
    is_corrected = np.bitwise_or.reduce(hits ^ not_fp)
    for bit in range(bits):
        tp = np.flatnonzero((hits & 1 << bit) != 0)
        tp_label, counted = label.take(tp), if_unmatched.take(tp)
        if is_corrected >> bit & 1:
            correction = running_total((hits >> bit & 1) - (not_fp >> bit & 1))
            counted += correction[1:].take(tp) - correction.take(class_starts).take(tp_label)
        yield Curves(tp_label, counted, objects)


def running_total(values: Ints | Bools) -> Ints:
    """The sum before each row, and then of all rows."""
    total = np.zeros(len(values) + 1, np.int32)
    np.cumsum(values, out=total[1:], dtype=np.int32)
    return total

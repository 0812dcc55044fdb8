"""Average precision. Precision only rises at a true positive, so only their places in the ranking matter."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reporter.boxes.arrays import Bools, Floats, Ints, count_up, ratio, starts_of
from reporter.config.settings import Protocol
from reporter.match.lanes import mask_of
from reporter.match.matching import Matching

RECALL_LEVELS = np.linspace(0, 1, 101)
"""Bit for bit pycocotools' levels, some of which lie just above i / 100."""


def levels_reached(recall: Floats) -> Ints:
    """How many of `RECALL_LEVELS` lie at or below each recall."""
    nearest = (recall * 100 + 0.5).astype(np.int64)
    nearest += RECALL_LEVELS[nearest] <= recall
    return nearest


@dataclass(frozen=True)
class Curves:
    """Every class's precision against recall, as its true positives by class and falling confidence."""

    label: Ints
    counted: Ints
    """How many predictions of the class count, right or wrong, up to and including this one."""
    objects: Ints
    """Per class."""

    @cached_property
    def found(self) -> Ints:
        """True positives per class."""
        return np.bincount(self.label, minlength=len(self.objects))

    @cached_property
    def _hits(self) -> Ints:
        return count_up(self.found) + 1

    @cached_property
    def _envelope(self) -> Floats:
        """The best precision at this recall or beyond."""
        lift = (len(self.objects) - 1 - self.label) * 2.0  # keeps a running maximum within its class
        envelope: Floats = np.maximum.accumulate((self._hits / self.counted + lift)[::-1])[::-1] - lift
        return envelope

    @cached_property
    def _levels(self) -> Ints:
        """How many recall levels each true positive is the first to reach."""
        reached = levels_reached(self._hits / self.objects[self.label])
        levels = reached.copy()
        levels[1:] -= reached[:-1] * (self._hits[1:] > 1)
        return levels

    def average_precision(self, protocol: Protocol) -> Floats:
        """Per class: COCO's mean over 101 recall levels, or VOC's area under all points."""
        classes = len(self.objects)
        if protocol == "voc":
            return ratio(np.bincount(self.label, self._envelope, classes), self.objects)
        total = np.bincount(self.label, self._envelope * self._levels, classes)
        return ratio(total, len(RECALL_LEVELS) * (self.objects > 0))

    def sampled(self) -> Floats:
        """Precision at `RECALL_LEVELS`, shape (classes, levels). NaN for a class without objects."""
        precision = np.zeros((len(self.objects), len(RECALL_LEVELS)))
        reached = np.bincount(self.label, self._levels, len(self.objects))
        precision[np.arange(len(RECALL_LEVELS)) < reached[:, None]] = np.repeat(self._envelope, self._levels)
        precision[self.objects == 0] = np.nan
        return precision

    def mean_sampled(self) -> Floats:
        """The mean of `sampled` over the classes that have objects."""
        present = self.objects > 0
        return ratio(self.sampled()[present].sum(axis=0), present.sum())


def lane_curves(
    matching: Matching, lanes: range, objects: Ints, chargeable: Bools, admitted: Bools | None = None
) -> Iterator[Curves]:
    """The curves of each lane.

    By rank, `chargeable` marks the predictions that are false alarms unless they match, and
    `admitted` those that take part at all.
    """
    wins, mask = matching.wins, mask_of(lanes)
    hits = wins.hits & mask if admitted is None else (wins.hits & mask) * admitted[wins.rank]
    spared = (hits | wins.excuses & mask) * chargeable[wins.rank]
    rows = np.flatnonzero((hits | spared) != 0)
    hits, spared = ((bits[rows] >> lanes.start).astype(np.int16) for bits in (hits, spared))
    rank, label = wins.rank[rows], wins.label[rows]

    charged = running_total(chargeable)
    charged = charged[rank + 1] - charged[matching.ranking.class_starts][label]
    class_starts = starts_of(np.bincount(label, minlength=len(objects)))
    for bit in range(len(lanes)):
        hit = hits >> bit & 1
        correction = running_total(hit - (spared >> bit & 1))
        found = np.flatnonzero(hit != 0)
        found_label = label[found].astype(np.int64)
        counted = charged[found] + correction[found + 1] - correction[class_starts][found_label]
        yield Curves(found_label, counted, objects)


def running_total(values: Ints | Bools) -> Ints:
    """The sum before each row, and then of all rows."""
    total = np.zeros(len(values) + 1, np.int32)
    np.cumsum(values, out=total[1:], dtype=np.int32)
    return total

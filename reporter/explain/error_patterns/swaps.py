"""The false alarms that give an object another class."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from reporter.arrays import NONE, Bools, Ints, distinct, occurrences, without_repeats
from reporter.explain.errors import Errors, ErrorType
from reporter.measure.counts import Status
from reporter.measure.evaluation import Evaluation


@dataclass(frozen=True)
class Swaps:
    """Most confident first."""

    prediction: Ints
    object: Ints
    image: Ints
    true: Ints
    predicted: Ints
    missed: Bools
    """False where the object also has a box of its own class."""

    def __len__(self) -> int:
        return len(self.prediction)

    def __getitem__(self, rows: Bools) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    @property
    def missed_objects(self) -> Ints:
        return without_repeats(self.object[self.missed])

    @property
    def images(self) -> int:
        return len(distinct(self.image))

    def pairs(self) -> tuple[Ints, Ints, Ints]:
        """The pairs of classes, whichever way round, as rows; each swap's pair; and each pair's swaps."""
        both = np.sort([self.true, self.predicted], axis=0).astype(np.int64)
        keys, pair, count = np.unique(both[0] << 32 | both[1], return_inverse=True, return_counts=True)
        return np.column_stack([keys >> 32, keys & 0xFFFFFFFF]), pair, count


def swaps_of(evaluation: Evaluation, errors: Errors, alarms: Ints) -> Swaps:
    """Among these false alarms. A vest's box on a person is none, if correct vests lie on persons too."""
    objects, predictions = evaluation.dataset.objects, evaluation.dataset.predictions
    target = errors.confusion.mistaken_object[alarms]
    target = np.where(
        (target == NONE) & (errors.type[alarms] == ErrorType.WRONG_CLASS), errors.target[alarms], target
    )
    rows, target = alarms[target != NONE], target[target != NONE]
    missed = evaluation.outcomes.objects[target] == Status.FN
    swaps = Swaps(
        rows, target, predictions.image[rows], objects.label[target], predictions.label[rows], missed
    )

    if not len(swaps):
        return swaps
    overlaps, classes = evaluation.matching.overlaps, np.int64(len(evaluation.dataset.classes))
    is_hit = evaluation.outcomes.predictions == Status.TP
    overlaps = overlaps.take(is_hit[overlaps.first] & (overlaps.iou >= evaluation.matching.iou.min()))
    pairs = swaps.true * classes + swaps.predicted
    rightly = occurrences(pairs, objects.label[overlaps.second] * classes + predictions.label[overlaps.first])
    return swaps[rightly < np.maximum(occurrences(pairs, pairs), 2)]

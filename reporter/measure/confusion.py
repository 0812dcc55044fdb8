"""The confusion matrix. Its diagonal is TP, and only leftover FPs pair with leftover FNs."""

from dataclasses import dataclass

import numpy as np

from reporter.arrays import NONE, Bools, Ints, descending_order, stable_order
from reporter.geometry.overlaps import Overlaps
from reporter.match.greedy import assign
from reporter.measure.counts import Status
from reporter.measure.evaluation import Evaluation


@dataclass(frozen=True)
class Confusion:
    """The cells that are not 0, largest first. The label after the last class is the background.

    A true class's cells add up to its objects, and a predicted class's to its TP and FP.
    """

    true: Ints
    predicted: Ints
    count: Ints
    mistaken_object: Ints
    """Per prediction: the missed object of another class that it is paired with, or NONE."""
    mistaken_by: Ints
    """Per object: the reverse."""
    predicted_as: Ints
    """Per counted object: the label of its column."""


def confusion_of(evaluation: Evaluation) -> Confusion:
    objects, predictions = evaluation.dataset.objects, evaluation.dataset.predictions
    outcomes, background = evaluation.outcomes, len(evaluation.dataset.classes)
    wrong, missed = outcomes.predictions == Status.FP, outcomes.objects == Status.FN
    pairs = mistakable_pairs(evaluation, wrong, missed)
    pairs = pairs.take(assign(pairs.first, pairs.second, np.ones(len(pairs), np.int64)) != 0)
    mistaken_object, mistaken_by = np.full(len(predictions), NONE, np.int32), np.full(len(objects), NONE)
    mistaken_object[pairs.first], mistaken_by[pairs.second] = pairs.second, pairs.first

    predicted_as = np.where(missed, background, objects.label)
    predicted_as[pairs.second] = predictions.label[pairs.first]
    # Number each cell of the matrix, row by row, and count the numbers.
    width = np.int64(background + 1)
    object_cells = (objects.label * width + predicted_as)[objects.counted]
    background_cells = background * width + predictions.label[wrong & (mistaken_object == NONE)]
    cells = np.concatenate([object_cells, background_cells])
    cell, count = np.unique(cells, return_counts=True)
    order = np.argsort(-count, kind="stable")
    true, predicted = np.divmod(cell[order], width)
    return Confusion(true, predicted, count[order], mistaken_object, mistaken_by, predicted_as)


def mistakable_pairs(evaluation: Evaluation, wrong: Bools, missed: Bools) -> Overlaps:
    """Each `wrong` prediction with the `missed` objects of other classes that it fits, by precedence."""
    objects, predictions = evaluation.dataset.objects, evaluation.dataset.predictions
    pairs = evaluation.matching.overlaps
    pairs = pairs.take(wrong[pairs.first] & (pairs.iou >= evaluation.matching.iou.min(initial=1)))
    true = objects.label[pairs.second]
    close = pairs.iou >= evaluation.matching.passing_iou[true]
    pairs = pairs.take(missed[pairs.second] & close & (true != predictions.label[pairs.first]))

    # Most confident prediction first. Each prefers the higher IoU, then the earlier object.
    pairs = pairs.take(stable_order(pairs.second))
    pairs = pairs.take(descending_order(pairs.first, pairs.iou))
    return pairs.take(np.argsort(-predictions.confidence[pairs.first], kind="stable"))

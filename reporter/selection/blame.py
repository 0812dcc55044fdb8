"""Lays each error of a finished run to the row of `Signs` that could have foretold it."""

import numpy as np

from reporter.arrays import NONE, Floats, Ints
from reporter.measure.counts import Status
from reporter.measure.evaluation import Evaluation


def errors_by_row(evaluation: Evaluation, of_objects: Ints, of_predictions: Ints, findings: int) -> Floats:
    """Shape (rows, findings + 1). `of_objects` and `of_predictions` are each row's finding, or NONE.

    The last column has the errors of no finding. A false alarm goes to its own box. A miss goes to the best
    box near it, preferably one that found nothing, or else to its image.
    """
    dataset, outcomes, pairs = evaluation.dataset, evaluation.outcomes, evaluation.matching.overlaps
    boxes = len(dataset.predictions)
    is_free = outcomes.predictions[pairs.first] != Status.TP
    order = np.argsort(is_free + pairs.iou * dataset.predictions.confidence[pairs.first], kind="stable")
    row = boxes + dataset.objects.image.astype(np.int64)
    row[pairs.second[order]] = pairs.first[order]

    errors = np.zeros((boxes + len(dataset.images), findings + 1), np.float32)
    missed = np.flatnonzero(outcomes.objects == Status.FN)
    wrong = np.flatnonzero(outcomes.predictions == Status.FP)
    finding = np.concatenate([of_objects[missed], of_predictions[wrong]])
    np.add.at(errors, (np.concatenate([row[missed], wrong]), np.where(finding == NONE, findings, finding)), 1)
    return errors

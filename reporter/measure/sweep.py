"""The counts at every confidence threshold from 0 to 1, in steps of 0.01."""

import numpy as np

from reporter.arrays import NONE, Bools, Floats, Ints, in_pieces
from reporter.data.dataset import Dataset
from reporter.match.matching import Matching
from reporter.measure.counts import Counts

THRESHOLDS = np.arange(101) / 100
"""Each equals the float that a user's own `0.07` is read as."""


def threshold_step(confidence: Floats) -> Ints:
    """The index of the highest of `THRESHOLDS` that each confidence reaches."""
    nearest = (confidence * 100 + 0.5).astype(np.int64)
    nearest -= THRESHOLDS.take(nearest) > confidence
    return nearest


def prediction_steps(dataset: Dataset) -> Ints:
    """Every prediction's `threshold_step`, in a byte."""
    confidence = dataset.predictions.confidence
    return in_pieces(lambda piece: threshold_step(confidence[piece]).astype(np.int8), len(confidence))


def sweep_thresholds(dataset: Dataset, matching: Matching) -> Counts:
    """Shape (classes, thresholds)."""
    predictions, objects = dataset.predictions, dataset.objects

    def cell_of(piece: slice) -> Ints:
        return threshold_step(predictions.confidence[piece]) + predictions.label[piece] * len(THRESHOLDS)

    cell = in_pieces(cell_of, len(predictions))
    totals = np.bincount(objects.label[objects.counted], minlength=len(dataset.classes))
    matched = matching.matched_prediction[matching.matched_prediction != NONE]
    return _sweep(cell, matched, matching.ignored, totals)


def sweep_image(dataset: Dataset, matching: Matching, objects: Ints, predictions: Ints) -> Counts:
    """Shape (thresholds,), given all the rows of one image."""
    step = threshold_step(dataset.predictions.confidence[predictions])
    matched = np.flatnonzero(matching.matched_object[predictions] != NONE)
    total = dataset.objects.counted[objects].sum(keepdims=True)
    return _sweep(step, matched, matching.ignored[predictions], total)[0]


def _sweep(cell: Ints, matched: Ints, ignored: Bools, totals: Ints) -> Counts:
    """`cell` is each prediction's flat place in (groups, thresholds), and `totals` each group's objects."""
    shape = (len(totals), len(THRESHOLDS))

    def at_or_above(cells: Ints) -> Ints:
        in_step = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
        return in_step[:, ::-1].cumsum(axis=1)[:, ::-1]

    tp = at_or_above(cell[matched])
    fp = at_or_above(cell) - at_or_above(cell[ignored]) - tp
    return Counts(tp, fp, totals[:, None] - tp)


def best_f1(sweep: Counts) -> tuple[Floats, Floats]:
    """The best F1 along the last axis and its threshold: the highest, where several tie.

    F1 is NaN without objects. The threshold is NaN when no threshold finds anything.
    """
    f1 = np.nan_to_num(sweep.f1)
    best = f1.max(axis=-1)
    threshold = THRESHOLDS[::-1][f1[..., ::-1].argmax(axis=-1)]
    return np.where(sweep.objects[..., 0] > 0, best, np.nan), np.where(best > 0, threshold, np.nan)

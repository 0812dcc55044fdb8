"""Whether wrong boxes are as confident as correct ones, as they would be if the labels were at fault."""

import numpy as np

from reporter.arrays import Bools, Floats, Ints, starts_of
from reporter.explain.quantiles import quantiles_of
from reporter.measure.counts import Status
from reporter.measure.evaluation import Evaluation

SURE = 0.25
"""A box is sure if it is as confident as this share of the correct ones, so three in four of those are."""
_FEWEST_HITS = 10  # with fewer, a class is held against all classes' hits
_ALIKE = 0.02  # near 1, a smaller difference of confidence than this says nothing


def are_sure(evaluation: Evaluation, rows: Ints) -> Bools:
    predictions = evaluation.dataset.predictions
    if not predictions.has_confidence or not len(rows):
        return np.zeros(len(rows), bool)
    sure: Bools = predictions.confidence[rows] >= _bars(evaluation)[predictions.label[rows]]
    return sure


def _bars(evaluation: Evaluation) -> Floats:
    hits = evaluation.matching.matched_prediction[evaluation.outcomes.objects == Status.TP]
    rank, count = np.sort(evaluation.matching.ranking.rank[hits]), evaluation.outcomes.by_class.tp
    if len(rank) < _FEWEST_HITS:
        return np.full(len(count), np.inf)
    confidence = evaluation.dataset.predictions.confidence[evaluation.matching.ranking.order[rank]]
    place = (starts_of(count)[:-1] + count * (1 - SURE)).astype(int)
    bars: Floats = np.where(
        count >= _FEWEST_HITS, confidence.take(place, mode="clip"), quantiles_of(confidence, SURE)
    )
    return bars.clip(max=1 - _ALIKE)

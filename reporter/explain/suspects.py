"""Ranks the labels that are most likely wrong.

Where a box disagrees with the labels, either may be at fault. The more rarely the model's boxes of that
confidence and size disagree in that way, the likelier it is the label. No fixed confidence is assumed.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from reporter.arrays import NONE, Bools, Floats, Ints, in_pieces, stable_order
from reporter.data.dataset import Dataset, Instances
from reporter.geometry.boxes import box_areas, intersection, iou
from reporter.geometry.overlaps import find_overlaps
from reporter.measure.evaluation import Evaluation
from reporter.measure.precision import running_total
from reporter.workers import Workers

_FITS, _SAME_PLACE = 0.7, 0.5  # IoU
_LEAST_CONFIDENT_SHARE = 0.1  # of the correct boxes; what is less confident than they are says nothing
_FIT_ROWS = 4000
_PRIOR_LOG_ODDS = -3
_MOST_LISTED, _MOST_LISTED_SHARE = 2000, 0.05  # whichever is more
_FEWEST_LISTED = 10  # they take no time, and a small run says little about the odds
_LEAST_LOG_ODDS = -1.5  # below it, four in five boxes like this one are the model's own mistakes
_ON_A_LABEL, _MOSTLY_INSIDE = 0.3, 0.8  # IoU, and the share of the box


class SuspectKind(IntEnum):
    """In lower case, the `kind` of review/suspect_labels.csv."""

    MISSING = 0
    WRONG_CLASS = 1
    LOOSE_BOX = 2


@dataclass(frozen=True)
class Suspects:
    """Likeliest first."""

    kind: Ints
    prediction: Ints
    """The row of the prediction that disagrees with the labels."""
    object: Ints
    """The row of the doubted label. NONE for a missing one."""
    score: Floats
    """From 0 to 1. It orders them, and is no measured probability."""

    def __len__(self) -> int:
        return len(self.kind)


@dataclass(frozen=True)
class _Nearest:
    """Per confident prediction: the object that it overlaps most among some, and their IoU; or NONE, 0."""

    object: Ints
    iou: Floats


def suspect_labels(evaluation: Evaluation) -> Suspects:
    dataset, floor = evaluation.dataset, _true_positive_confidence(evaluation, _LEAST_CONFIDENT_SHARE)
    confident = (dataset.predictions.confidence >= floor) & ~evaluation.matching.ignored
    rows = np.flatnonzero(confident)
    if not len(rows):
        return Suspects(rows, rows, rows, np.empty(0))
    own, other, taken = _nearest_objects(evaluation, confident, rows)
    agrees = own.iou >= _FITS
    misnamed = (other.iou >= _SAME_PLACE) & (own.iou < _SAME_PLACE)
    loose = ~misnamed & ~agrees & (own.iou > 0)
    # A second box on an object that is labelled and found is the model's fault.
    missing = ~misnamed & (own.iou == 0) & (taken.iou < _SAME_PLACE)

    features, log_odds = _features(evaluation, rows), np.full(len(rows), -np.inf)
    for chosen in filter(np.any, (missing, misnamed, loose)):
        log_odds[chosen] = _log_odds(features, agrees, chosen)
    # The plainer the disagreement, the more it counts. These weights were chosen on DETR's boxes for COCO.
    log_odds[missing] -= 2 * taken.iou[missing]
    log_odds[loose] -= 10 * (own.iou[loose] - 0.4).clip(0)
    log_odds[misnamed] += 4 * (other.iou[misnamed] - 0.8)
    log_odds[misnamed] -= _support_for_label(evaluation, rows[misnamed], other.object[misnamed])

    most = max(_MOST_LISTED, int(_MOST_LISTED_SHARE * len(dataset.objects)))
    order = _highest(log_odds, 4 * most)  # several may doubt one label
    order = _without_repeats(order, rows, missing, dataset)
    kind = np.select([missing[order], misnamed[order], loose[order]], list(SuspectKind))
    doubted = np.choose(kind, [NONE, other.object[order], own.object[order]]).astype(int)
    # Only the likeliest doubt about each label is kept.
    first = doubted == NONE
    first[np.unique(doubted, return_index=True)[1]] = True
    worth_a_look = np.count_nonzero(first & (log_odds[order] >= _LEAST_LOG_ODDS))
    kept = np.flatnonzero(first)[: np.clip(worth_a_look, _FEWEST_LISTED, most)]
    score = 1 / (1 + np.exp(-log_odds[order[kept]] - _PRIOR_LOG_ODDS))
    return Suspects(kind[kept], rows[order[kept]], doubted[kept], score)


def _without_repeats(order: Ints, rows: Ints, missing: Bools, dataset: Dataset) -> Ints:
    """Drops those that would label an object twice: beside its label, or beside a likelier suspect."""
    new_labels = np.flatnonzero(missing[order])
    on_a_label, _ = _same_objects(dataset.predictions.take(rows[order[new_labels]]), dataset.objects)
    order = np.delete(order, new_labels[on_a_label])
    boxes = dataset.predictions.take(rows[order])
    later, earlier = _same_objects(boxes, boxes)
    return np.delete(order, later[later > earlier])


def _same_objects(boxes: Instances, others: Instances) -> tuple[Ints, Ints]:
    """The pairs of rows, of one image and class, in which the first box may show the second's object."""
    order, other_order = stable_order(boxes.image), stable_order(others.image)
    # As regions, the others are measured by the share of a box that lies in them, which is at least its IoU.
    pairs = find_overlaps(
        boxes.envelopes().take(order),
        others.envelopes().take(other_order),
        min(_ON_A_LABEL, _MOSTLY_INSIDE),
        Workers(threads=1),
        np.ones(len(others), bool),
    )
    first, second = order[pairs.first], other_order[pairs.second]
    xywh, other_xywh = boxes.xywh[first], others.xywh[second]
    is_part = intersection(xywh, other_xywh) > _MOSTLY_INSIDE * box_areas(xywh)
    is_near = is_part | (iou(xywh, other_xywh) >= _ON_A_LABEL)
    is_same = is_near & (boxes.label[first] == others.label[second])
    return first[is_same], second[is_same]


def _support_for_label(evaluation: Evaluation, rows: Ints, doubted: Ints) -> Floats:
    """Higher if the model mixes up that pair of classes often, or faintly saw the label's class too."""
    dataset = evaluation.dataset
    pair = dataset.objects.label[doubted] * np.int64(len(dataset.classes)) + dataset.predictions.label[rows]
    _, which, repeats = np.unique(pair, return_inverse=True, return_counts=True)
    support: Floats = np.log(repeats[which]) + (evaluation.matching.matched_prediction[doubted] != NONE)
    return support


def _highest(values: Floats, most: int) -> Ints:
    """The rows of about that many of the highest finite values, highest first."""
    rows = np.flatnonzero(np.isfinite(values))
    if len(rows) > most:
        rows = rows[values[rows] >= np.partition(values[rows], -most)[-most]]
    return rows[np.argsort(-values[rows], kind="stable")]


def _true_positive_confidence(evaluation: Evaluation, share: float) -> float:
    """The confidence that this share of the correct boxes stays under. Infinite without any."""
    matched_prediction = evaluation.matching.matched_prediction
    hits = evaluation.dataset.predictions.confidence[matched_prediction[matched_prediction != NONE]]
    place = int(share * len(hits))
    return float(np.partition(hits, place)[place]) if len(hits) else np.inf


def _nearest_objects(
    evaluation: Evaluation, confident: Bools, rows: Ints
) -> tuple[_Nearest, _Nearest, _Nearest]:
    """Among free objects of the prediction's class, free ones of other classes, and those another found."""
    dataset, matching = evaluation.dataset, evaluation.matching
    pairs = matching.overlaps
    pairs = pairs.take(confident[pairs.first] & dataset.objects.counted[pairs.second])
    matched_prediction, place = matching.matched_prediction[pairs.second], running_total(confident)
    taken = (matched_prediction != NONE) & (matched_prediction != pairs.first) & confident[matched_prediction]
    other = dataset.predictions.label[pairs.first] != dataset.objects.label[pairs.second]
    # Three rows of cells, one for each sort of object, with a cell for each prediction.
    cell = np.where(taken, 2, other) * len(rows) + place[pairs.first]
    best, nearest = np.zeros(3 * len(rows)), np.full(3 * len(rows), NONE, np.int32)
    np.maximum.at(best, cell, pairs.iou)
    top = np.flatnonzero(pairs.iou == best[cell])
    np.maximum.at(nearest, cell[top], pairs.second[top].astype(np.int32))
    own, others, found = map(_Nearest, nearest.reshape(3, -1), best.reshape(3, -1))
    return own, others, found


def _features(evaluation: Evaluation, rows: Ints) -> Floats:
    """A constant, then confidence, size and boxes in the image as standard scores. Shape (4, rows)."""
    predictions = evaluation.dataset.predictions
    confidence, image = predictions.confidence[rows], predictions.image[rows]
    features = np.ones((4, len(rows)))
    features[1] = (confidence + 1e-5) / (1 + 1e-5 - confidence)
    features[2] = in_pieces(lambda piece: predictions.shapes[rows[piece]].areas(), len(rows)) + 1e-9
    features[3] = np.bincount(image)[image]
    for column in features[1:]:
        np.log(column, out=column)
        column[:] = (column - column.mean()) / (column.std() + 1e-6)
    return features


def _log_odds(features: Floats, agrees: Bools, disagrees: Bools) -> Floats:
    """For those that disagree: the log odds that a box like them agrees instead, by logistic regression."""
    groups = [np.flatnonzero(group) for group in (agrees, disagrees)]
    strides = [2 * len(group) // _FIT_ROWS + 1 for group in groups]
    rows = np.concatenate([group[::stride] for group, stride in zip(groups, strides, strict=True)])
    x, y = features[:, rows], agrees[rows]
    # With few examples, fall back on what is sure: a more confident box is more often right.
    prior, pull = np.array([0, 1, 0, 0]), np.diag([0.1, 4, 4, 4])
    weights = np.zeros(len(x))
    for _ in range(7):  # Newton's steps
        chance = 1 / (1 + np.exp(-(weights @ x).clip(-30, 30)))
        gradient = x @ (y - chance) - pull @ (weights - prior)
        hessian = x * (chance * (1 - chance)) @ x.T + pull
        weights += np.linalg.solve(hessian, gradient)
    scores = in_pieces(lambda piece: weights @ features.take(groups[1][piece], axis=1), len(groups[1]))
    log_odds: Floats = (scores + np.log(strides[0] / strides[1])).clip(-30, 30)
    return log_odds

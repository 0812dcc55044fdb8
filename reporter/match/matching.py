"""Matches a data set once. A confidence cut never changes an earlier match, so every cut is a filter."""

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from reporter.boxes.arrays import NONE, Bools, Floats, Ints, descending_order, is_run_start
from reporter.boxes.dataset import Boxes, Dataset
from reporter.boxes.overlap import Overlaps, find_overlaps
from reporter.config.settings import Protocol
from reporter.errors import InputError
from reporter.match.claims import Claims, coco_claims, joined, voc_claims
from reporter.match.greedy import assign
from reporter.match.lanes import COCO_LANES, IOU_STEPS, OWN_LANE, VOC_LANES
from reporter.match.ranking import Ranking, rank_predictions
from reporter.workers import Workers

AnyBoxes = TypeVar("AnyBoxes", bound=Boxes)


@dataclass(frozen=True)
class Wins:
    """The predictions that matched in any lane, by ascending rank. All others matched nothing."""

    rank: Ints
    label: Ints
    hits: Ints
    """The lanes in which it found an object."""
    excuses: Ints
    """The lanes in which it fell on an ignored object or a crowd."""


@dataclass(frozen=True)
class Matching:
    protocol: Protocol
    iou: Floats
    """Each class's own threshold."""
    overlaps: Overlaps
    """Predictions (first) with objects (second) of any class, as the protocol measures IoU."""
    ranking: Ranking
    wins: Wins
    unchecked: Bools
    """Per prediction: the labels do not cover its class in its image, so finding nothing is no error."""

    # The own lane, whatever the confidence.
    found_object: Ints
    """Per prediction: the object that it found, or NONE."""
    found_iou: Floats
    """Per object: the IoU of the prediction that found it, or NaN."""
    finder: Ints
    """Per object: the prediction that found it, or NONE."""
    ignored: Bools
    """Per prediction: neither right nor wrong."""

    @property
    def step_lanes(self) -> range:
        """The protocol's lanes for `IOU_STEPS`."""
        return VOC_LANES if self.protocol == "voc" else COCO_LANES["all"]


def match(dataset: Dataset, iou: Floats, protocol: Protocol, workers: Workers, floor: float = 1) -> Matching:
    """`floor` keeps looser overlaps than matching needs, for those who explain the errors."""
    objects, predictions = dataset.objects, dataset.predictions
    reachable = np.minimum(iou, 1 - 1e-10)  # rounding keeps the IoU of equal boxes a hair under 1
    needed = min(IOU_STEPS[0], reachable.min(initial=1))
    floor = min(floor, needed)

    def same_class(pairs: Overlaps) -> Overlaps:
        pairs = pairs.take(pairs.iou >= needed)
        return pairs.take(predictions.label[pairs.first] == objects.label[pairs.second])

    overlaps, ranking = workers.both(
        lambda: find_overlaps(predictions, objects, floor, workers, objects.crowd),
        lambda: rank_predictions(predictions, len(dataset.classes)),
    )
    parts = coco_claims(same_class(overlaps), objects, reachable if protocol == "coco" else None)
    if protocol == "voc":
        _require_pixels(dataset)
        overlaps = find_overlaps(_inclusive(predictions), _inclusive(objects), floor, workers, objects.crowd)
        parts += voc_claims(same_class(overlaps), objects, reachable)
    claims = joined(parts)
    order = descending_order(ranking.rank[claims.prediction] * np.int64(2) + claims.excusing, claims.iou)
    target = np.where(claims.shared, len(objects) + np.cumsum(claims.shared), claims.object)
    won = assign(claims.prediction[order], target[order], claims.lanes[order])
    winning = np.flatnonzero(won != 0)
    order, won = order[winning], won[winning]

    own = order[(won >> OWN_LANE & 1).astype(bool)]
    hit, excused = own[~claims.excusing[own]], own[claims.excusing[own]]
    found_object, finder = np.full(len(predictions), NONE, np.int32), np.full(len(objects), NONE)
    found_iou = np.full(len(objects), np.nan)
    found_object[claims.prediction[hit]] = claims.object[hit]
    finder[claims.object[hit]] = claims.prediction[hit]
    found_iou[claims.object[hit]] = claims.iou[hit]
    unchecked = _unchecked(dataset)
    ignored = unchecked & (found_object == NONE)
    ignored[claims.prediction[excused]] = True
    wins = _wins(claims, order, won, ranking, predictions.label)
    return Matching(
        protocol, iou, overlaps, ranking, wins, unchecked, found_object, found_iou, finder, ignored
    )


def _wins(claims: Claims, rows: Ints, won: Ints, ranking: Ranking, label: Ints) -> Wins:
    prediction, excusing = claims.prediction[rows], claims.excusing[rows]
    first = np.flatnonzero(is_run_start(prediction))
    hits, excuses = (np.bitwise_or.reduceat(won * part, first) for part in (~excusing, excusing))
    return Wins(ranking.rank[prediction[first]], label[prediction[first]], hits, excuses)


def _unchecked(dataset: Dataset) -> Bools:
    predictions, coverage, classes = dataset.predictions, dataset.coverage, np.int64(len(dataset.classes))
    if coverage is None:
        return np.zeros(len(predictions), bool)
    checked = coverage.image * classes + coverage.label
    return np.isin(predictions.image * classes + predictions.label, checked, invert=True)


def _inclusive(boxes: AnyBoxes) -> AnyBoxes:
    """The VOC devkit counts the pixels at both ends of a side."""
    return replace(boxes, xywh=boxes.xywh + np.array([0, 0, 1, 1]))


def _require_pixels(dataset: Dataset) -> None:
    fractional = dataset.images.fractional
    affected = dataset.objects.image[fractional[dataset.objects.image]]
    if len(affected):
        raise InputError(
            f"matching.protocol is voc, which counts pixels, but the size of image "
            f"'{dataset.images.names[affected[0]]}' is unknown. Set data.images or data.image_size."
        )

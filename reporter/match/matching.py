"""Matches a data set once. No confidence threshold changes an earlier match, so each is only a filter."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reporter.arrays import NONE, Bools, Floats, Ints, descending_order, is_run_start
from reporter.config.settings import Protocol
from reporter.data.dataset import Dataset
from reporter.errors import InputError
from reporter.geometry.overlaps import Overlaps, find_overlaps
from reporter.match.candidate_pairs import CandidatePairs, coco_candidates, devkit_candidates, joined
from reporter.match.criteria import COCO_CRITERIA, DEVKIT_CRITERIA, IOU_STEPS, OWN_CRITERION
from reporter.match.greedy import assign
from reporter.match.protocols import PROTOCOLS
from reporter.match.ranking import Ranking, rank_predictions
from reporter.workers import Workers


@dataclass(frozen=True)
class Matches:
    """The predictions that matched under any criterion, by ascending rank. All others matched nothing."""

    rank: Ints
    label: Ints
    hits: Ints
    """The criteria under which it is a true positive."""
    ignored: Ints
    """The criteria under which it matched an ignored object or a crowd."""


@dataclass(frozen=True)
class Pairs:
    """Which counted object each prediction found, by ascending rank, and under which criteria."""

    prediction: Ints
    object: Ints
    criteria: Ints


@dataclass(frozen=True)
class Matching:
    protocol: Protocol
    iou: Floats
    """Each class's own threshold."""
    overlaps: Overlaps
    """Predictions (first) with objects (second) of any class, as the protocol measures IoU."""
    ranking: Ranking
    matches: Matches
    pairs: Pairs
    unchecked: Bools
    """Per prediction: the labels do not cover its class in its image, so it is never an FP."""

    # Under `OWN_CRITERION`, whatever the confidence.
    matched_object: Ints
    """Per prediction: the object that it matched, or NONE."""
    matched_iou: Floats
    """Per object: the IoU of the prediction that matched it, or NaN."""
    matched_prediction: Ints
    """Per object: the prediction that matched it, or NONE."""
    ignored: Bools
    """Per prediction: neither right nor wrong."""

    @cached_property
    def checked_by_rank(self) -> Bools:
        checked = np.ones(len(self.unchecked), bool)
        checked[self.ranking.rank.compress(self.unchecked)] = False
        return checked

    @property
    def passing_iou(self) -> Floats:
        """Per class, the least IoU that passes: just above `iou` where the protocol is strict."""
        devkit = PROTOCOLS[self.protocol].devkit
        return np.nextafter(self.iou, 1) if devkit and devkit.strict else self.iou

    @property
    def step_criteria(self) -> range:
        """The protocol's criteria for `IOU_STEPS`."""
        return DEVKIT_CRITERIA if PROTOCOLS[self.protocol].devkit else COCO_CRITERIA["all"]


def match(
    dataset: Dataset, iou: Floats, protocol: Protocol, workers: Workers, floor: float | None = None
) -> Matching:
    """`iou` is per class. A `floor` keeps the overlaps down to it, across classes too, to explain errors."""
    objects, predictions = dataset.objects, dataset.predictions
    found, ranking = workers.both(
        lambda: _find_candidates(dataset, iou, protocol, workers, floor),
        lambda: rank_predictions(predictions, len(dataset.classes)),
    )
    overlaps, candidates = found
    pairs, criteria = _matched_pairs(candidates, ranking, len(objects))
    prediction, hits = candidates.prediction.take(pairs), criteria & candidates.counted.take(pairs)
    ignored_under = criteria ^ hits

    true_positives = pairs.take(np.flatnonzero((hits & 1 << OWN_CRITERION) != 0))
    tp_prediction, tp_object = candidates.prediction[true_positives], candidates.object[true_positives]
    matched_object = np.full(len(predictions), NONE, np.int32)
    matched_object[tp_prediction] = tp_object
    matched_prediction = np.full(len(objects), NONE)
    matched_prediction[tp_object] = tp_prediction
    matched_iou = np.full(len(objects), np.nan)
    matched_iou[tp_object] = candidates.iou[true_positives]

    unchecked = _unchecked(dataset)
    ignored = unchecked & (matched_object == NONE)
    ignored[prediction[(ignored_under & 1 << OWN_CRITERION) != 0]] = True
    return Matching(
        protocol=protocol,
        iou=iou,
        overlaps=overlaps,
        ranking=ranking,
        matches=_by_prediction(prediction, hits, ignored_under, ranking, predictions.label),
        pairs=Pairs(prediction, candidates.object.take(pairs), hits),
        unchecked=unchecked,
        matched_object=matched_object,
        matched_iou=matched_iou,
        matched_prediction=matched_prediction,
        ignored=ignored,
    )


def _find_candidates(
    dataset: Dataset, iou: Floats, protocol: Protocol, workers: Workers, floor: float | None
) -> tuple[Overlaps, CandidatePairs]:
    """The overlaps as the protocol measures them, and the candidates: always COCO's, and the protocol's."""
    objects, predictions = dataset.objects, dataset.predictions
    devkit = PROTOCOLS[protocol].devkit
    own_iou = np.minimum(iou, 1 - 1e-10)  # rounding keeps the IoU of equal boxes a hair under 1
    least_iou = min(IOU_STEPS[0], own_iou.min(initial=1))
    classes = (predictions.label, objects.label) if floor is None else None
    floor = least_iou if floor is None else min(floor, least_iou)

    def matchable(pairs: Overlaps) -> Overlaps:
        pairs = pairs.take(pairs.iou >= least_iou)
        return pairs.take(predictions.label[pairs.first] == objects.label[pairs.second])

    overlaps = find_overlaps(predictions, objects, floor, workers, objects.crowd, classes)
    parts = coco_candidates(matchable(overlaps), objects, None if devkit else own_iou)
    if devkit and devkit.pixel_inclusive:
        _require_pixels(dataset, protocol)
        predictions = replace(predictions, shapes=predictions.shapes.pixel_inclusive())
        objects = replace(objects, shapes=objects.shapes.pixel_inclusive())
        overlaps = find_overlaps(predictions, objects, floor, workers, objects.crowd, classes)
    if devkit:
        parts.append(devkit_candidates(matchable(overlaps), objects, own_iou, devkit.strict))
    return overlaps, joined(parts)


def _matched_pairs(candidates: CandidatePairs, ranking: Ranking, objects: int) -> tuple[Ints, Ints]:
    """The candidates that match, by their prediction's rank, and the criteria under which each does."""
    # Predictions go by rank. Each tries counted objects before ignored ones, and higher IoUs first.
    turn = ranking.rank[candidates.prediction] * np.int64(2) + (candidates.counted == 0)
    order = descending_order(turn, candidates.iou)
    # Each pair with a shared object gets a target of its own, for which no other pair competes.
    target = np.where(candidates.shared, objects + np.cumsum(candidates.shared), candidates.object)
    criteria = assign(candidates.prediction[order], target[order], candidates.criteria[order])
    matched = np.flatnonzero(criteria != 0)
    return order[matched], criteria[matched]


def _by_prediction(prediction: Ints, hits: Ints, ignored: Ints, ranking: Ranking, label: Ints) -> Matches:
    """Unites each prediction's pairs: it may match one object at IoU 0.5 and another at 0.75."""
    first = np.flatnonzero(is_run_start(prediction))
    hits, ignored = np.bitwise_or.reduceat(hits, first), np.bitwise_or.reduceat(ignored, first)
    rows = prediction.take(first)
    return Matches(ranking.rank.take(rows), label.take(rows), hits, ignored)


def _unchecked(dataset: Dataset) -> Bools:
    predictions, coverage, classes = dataset.predictions, dataset.coverage, np.int64(len(dataset.classes))
    if coverage is None:
        return np.zeros(len(predictions), bool)
    # One number per image and class.
    checked = coverage.image * classes + coverage.label
    return np.isin(predictions.image * classes + predictions.label, checked, invert=True)


def _require_pixels(dataset: Dataset, protocol: Protocol) -> None:
    fractional = dataset.images.fractional
    affected = dataset.objects.image[fractional[dataset.objects.image]]
    if len(affected):
        raise InputError(
            f"matching.protocol is {protocol}, which counts pixels, but the size of image "
            f"'{dataset.images.names[affected[0]]}' is unknown. Set data.images or data.image_size."
        )

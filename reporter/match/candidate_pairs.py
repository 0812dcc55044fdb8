"""Which objects a prediction may match, and under which criteria: by COCO's rules or the VOC devkit's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reporter.arrays import Bools, Floats, Ints, descending_order, is_run_start, stable_order
from reporter.data.dataset import Objects
from reporter.geometry.overlaps import Overlaps
from reporter.match.criteria import (
    COCO_CRITERIA,
    DEVKIT_CRITERIA,
    OWN_CRITERION,
    SIZE_RANGES,
    in_range,
    mask_of,
    passed_steps,
)


@dataclass(frozen=True)
class CandidatePairs:
    """Predictions, each with an object of its class. Between equal IoUs, the earlier row is preferred."""

    prediction: Ints
    object: Ints
    iou: Floats
    criteria: Ints
    """Those under which the pair may match."""
    counted: Ints
    """Those of them under which a match is a true positive. Under the rest, the prediction is ignored."""
    shared: Bools
    """Matching leaves the object free for other predictions."""


def joined(parts: Sequence[CandidatePairs]) -> CandidatePairs:
    columns = zip(*(vars(part).values() for part in parts), strict=True)
    return CandidatePairs(*map(np.concatenate, columns))


def coco_candidates(pairs: Overlaps, objects: Objects, own_iou: Floats | None) -> list[CandidatePairs]:
    """Any free object, and the later of two equally good ones. `own_iou` adds `OWN_CRITERION`."""
    pairs = pairs.take(stable_order(len(objects) - pairs.second))
    # Multiplying copies the ten bits into each size range's place.
    criteria = passed_steps(pairs.iou) * sum(1 << steps.start for steps in COCO_CRITERIA.values())
    if own_iou is not None:
        criteria |= _own_criterion(pairs, objects, own_iou)

    # The criteria under which each object counts. Outside its size range it is an ignored object.
    counts_under = np.full(len(objects), mask_of(COCO_CRITERIA["all"]) | 1 << OWN_CRITERION)
    for size in SIZE_RANGES:
        counts_under |= in_range(objects.area, size) * mask_of(COCO_CRITERIA[size])
    counted = (counts_under * objects.counted)[pairs.second]
    counted &= criteria
    # A prediction tries all counted objects first, so where it has a choice the rest is a pair of its own.
    tried_last = (criteria ^ counted) * (np.bincount(pairs.first).take(pairs.first) > 1)
    return [
        _candidates(pairs, criteria ^ tried_last, counted, shared=objects.crowd),
        _candidates(pairs, tried_last, np.zeros_like(counted), shared=objects.crowd),
    ]


def devkit_candidates(pairs: Overlaps, objects: Objects, own_iou: Floats, strict: bool) -> CandidatePairs:
    """Only the best object, free or not, and the earlier of two equally good ones. Crowds are as in COCO."""
    pairs = pairs.take(stable_order(pairs.second))
    pairs = pairs.take(descending_order(pairs.first, pairs.iou))
    allowed = objects.crowd[pairs.second]
    ordinary = np.flatnonzero(~allowed)
    allowed[ordinary] = is_run_start(pairs.first[ordinary])  # each prediction's best
    pairs = pairs.take(allowed)

    least_iou = np.nextafter(own_iou, 1) if strict else own_iou
    criteria = passed_steps(pairs.iou, strict) << DEVKIT_CRITERIA.start
    criteria |= _own_criterion(pairs, objects, least_iou)
    return _candidates(pairs, criteria, criteria * objects.counted[pairs.second], shared=~objects.counted)


def _own_criterion(pairs: Overlaps, objects: Objects, own_iou: Floats) -> Ints:
    passes = pairs.iou >= own_iou[objects.label[pairs.second]]
    return passes.astype(np.int64) << OWN_CRITERION


def _candidates(pairs: Overlaps, criteria: Ints, counted: Ints, shared: Bools) -> CandidatePairs:
    """The pairs that have any criterion. `shared` is per object."""
    rows = np.flatnonzero(criteria != 0)
    kept = pairs.take(rows)
    return CandidatePairs(
        kept.first, kept.second, kept.iou, criteria.take(rows), counted.take(rows), shared.take(kept.second)
    )

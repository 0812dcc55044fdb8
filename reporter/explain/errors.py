"""Gives every false positive a type, after TIDE, and every miss a reason."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from reporter.arrays import NONE, Bools, Floats, Ints, in_pieces, pieces
from reporter.geometry.overlaps import Overlaps
from reporter.measure.confusion import Confusion, confusion_of
from reporter.measure.counts import Status
from reporter.measure.evaluation import Evaluation

BACKGROUND_IOU = 0.1
"""A box that overlaps no object by more than this is on background. Evaluate with it as the overlap floor."""
_COVERED = 0.7  # the share of an object that must lie inside a box for the box to cover it


class ErrorType(IntEnum):
    """In lower case, the keys of summary.json's `errors`. MISSED is for objects, the rest for predictions."""

    WRONG_CLASS = 0
    LOCALIZATION = 1
    CLASS_AND_LOCALIZATION = 2
    DUPLICATE = 3
    BACKGROUND = 4
    MISSED = 5


_TESTS = (
    ErrorType.LOCALIZATION,
    ErrorType.WRONG_CLASS,
    ErrorType.DUPLICATE,
    ErrorType.CLASS_AND_LOCALIZATION,
)
"""In TIDE's order."""


class MissReason(IntEnum):
    """The first that holds."""

    WRONG_CLASS = 0
    BELOW_CUT = 1  # below the confidence threshold; the name is a stored key
    MERGED = 2
    LOOSE_BOX = 3
    NOT_SEEN = 4


@dataclass(frozen=True)
class Errors:
    type: Ints
    """Per prediction: its `ErrorType` if it is wrong, whatever its confidence, else NONE."""
    target: Ints
    """Per prediction: the object that gave it its type, else NONE."""
    target_iou: Floats
    """Per prediction: the IoU with its target, else 0."""
    reason: Ints
    """Per object: its `MissReason` if it is an FN, else NONE."""
    unexplained: Bools
    """Per object: an FN that no counted wrong-class or loose box has as its target."""
    counts: Ints
    """Shape (classes, `ErrorType`), at the configured thresholds."""
    confusion: Confusion


def type_errors(evaluation: Evaluation, typed: Errors | None = None) -> Errors:
    """The types are taken from `typed`, the same matching's errors at other thresholds, if that is given."""
    objects, predictions = evaluation.dataset.objects, evaluation.dataset.predictions
    kind, target, target_iou = (
        (typed.type, typed.target, typed.target_iou) if typed else _prediction_types(evaluation)
    )
    confusion = confusion_of(evaluation)
    missed = evaluation.outcomes.objects == Status.FN
    wrong = np.flatnonzero(evaluation.outcomes.predictions == Status.FP)

    def targeted(by: ErrorType) -> Bools:
        return np.bincount(target[wrong[kind[wrong] == by]], minlength=len(objects)) > 0

    loose = targeted(ErrorType.LOCALIZATION)
    holds = {
        MissReason.WRONG_CLASS: confusion.mistaken_by != NONE,
        MissReason.BELOW_CUT: evaluation.matching.matched_prediction != NONE,
        MissReason.MERGED: _merged(evaluation),
        MissReason.LOOSE_BOX: loose,
    }
    reason = np.where(missed, np.select(list(holds.values()), list(holds), MissReason.NOT_SEEN), NONE)
    unexplained = missed & ~loose & ~targeted(ErrorType.WRONG_CLASS)

    counts = np.zeros((len(evaluation.dataset.classes), len(ErrorType)), int)
    np.add.at(counts, (predictions.label[wrong], kind[wrong]), 1)
    np.add.at(counts[:, ErrorType.MISSED], objects.label[unexplained], 1)
    return Errors(kind, target, target_iou, reason.astype(np.int8), unexplained, counts, confusion)


def _prediction_types(evaluation: Evaluation) -> tuple[Ints, Ints, Floats]:
    objects, predictions = evaluation.dataset.objects, evaluation.dataset.predictions
    matching = evaluation.matching
    wrong = (matching.matched_object == NONE) & ~matching.ignored
    pairs = matching.overlaps
    first_test = _first_test_passed(evaluation, wrong)
    # A prediction takes the first test that any of its pairs passes.
    chosen = np.full(len(predictions), len(_TESTS), np.int8)
    np.minimum.at(chosen, pairs.first, first_test)
    kind = np.array([*_TESTS, ErrorType.BACKGROUND], np.int8)[chosen]
    kind[~wrong] = NONE

    # Of those pairs' objects, its target is the one with the highest IoU, and then the first.
    is_open = (first_test == chosen[pairs.first]) & (first_test < len(_TESTS))
    target, target_iou = np.full(len(predictions), NONE, np.int32), np.zeros(len(predictions))
    for piece in pieces(len(pairs)):
        np.maximum.at(target_iou, pairs.first[piece], pairs.iou[piece] * is_open[piece])
    target[np.flatnonzero(chosen < len(_TESTS))] = len(objects)
    for piece in pieces(len(pairs)):
        best = pairs[piece].take(is_open[piece] & (pairs.iou[piece] == target_iou.take(pairs.first[piece])))
        np.minimum.at(target, best.first, best.second.astype(np.int32))
    return kind, target, target_iou


def _first_test_passed(evaluation: Evaluation, wrong: Bools) -> Ints:
    """Per overlap: its place in `_TESTS`, or their number if it passes none."""
    objects, predictions = evaluation.dataset.objects, evaluation.dataset.predictions
    matching, overlaps = evaluation.matching, evaluation.matching.overlaps
    own_iou, passing_iou = matching.iou[objects.label], matching.passing_iou[objects.label]

    def relations(piece: slice) -> Bools:
        pairs = overlaps[piece]
        counts = wrong.take(pairs.first) & objects.counted.take(pairs.second)
        same = objects.label.take(pairs.second) == predictions.label.take(pairs.first)
        holds = [same, pairs.iou >= passing_iou.take(pairs.second), pairs.iou > own_iou.take(pairs.second)]
        return np.array([counts, *(each & counts for each in holds)])

    counts, same, passes, exceeds = in_pieces(relations, len(overlaps))
    fits_own_class = np.zeros(len(predictions), bool)
    fits_own_class[overlaps.first.compress(same & exceeds)] = True
    passed = {
        ErrorType.LOCALIZATION: same & (overlaps.iou >= BACKGROUND_IOU) & ~fits_own_class[overlaps.first],
        ErrorType.WRONG_CLASS: ~same & passes,
        ErrorType.DUPLICATE: same & passes,
        ErrorType.CLASS_AND_LOCALIZATION: counts & (overlaps.iou > BACKGROUND_IOU),
    }
    place, passed_none = np.zeros(len(overlaps), np.int8), np.ones(len(overlaps), bool)
    for error in _TESTS:
        passed_none &= ~passed[error]
        place += passed_none
    return place


def _merged(evaluation: Evaluation) -> Bools:
    """Objects that one counted box of their class covers together with a neighbour."""
    status = evaluation.outcomes.predictions
    pairs = merging_pairs(evaluation, (status == Status.TP) | (status == Status.FP))
    return np.bincount(pairs.second, minlength=len(evaluation.dataset.objects)) > 0


def merging_pairs(evaluation: Evaluation, counted: Bools) -> Overlaps:
    """Each of the `counted` predictions that covers several objects of its class, with those objects."""
    objects, predictions = evaluation.dataset.objects, evaluation.dataset.predictions
    pairs = evaluation.matching.overlaps
    pairs = pairs.take(counted.take(pairs.first))
    same_class = predictions.label.take(pairs.first) == objects.label.take(pairs.second)
    pairs = _of_several(pairs.take(same_class & objects.counted.take(pairs.second)))
    # With the prediction taken for a crowd region, the similarity is the share of the object inside it.
    as_crowd = np.ones(len(pairs.first), bool)
    covers = objects.shapes.similarity(pairs.second, predictions.shapes, pairs.first, as_crowd) >= _COVERED
    return _of_several(pairs.take(covers | (evaluation.matching.matched_object[pairs.first] == pairs.second)))


def _of_several(pairs: Overlaps) -> Overlaps:
    """Those whose prediction has another pair too."""
    return pairs.take(np.bincount(pairs.first).take(pairs.first) > 1)

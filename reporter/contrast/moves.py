"""The single objects and false alarms on which the runs disagree, at the configured cuts."""

from dataclasses import dataclass

import numpy as np

from reporter.boxes.arrays import Ints, descending_order
from reporter.boxes.dataset import Boxes
from reporter.boxes.overlap import find_overlaps
from reporter.match.greedy import assign
from reporter.measure.counts import Status
from reporter.measure.evaluation import Evaluation
from reporter.workers import Workers

SAME_BOX = 0.5
"""Two runs' false alarms of one class are the same one from this IoU on."""


@dataclass(frozen=True)
class Moves:
    """Rows, the clearest first: those on which the runs' confidences lie furthest apart."""

    fixed: Ints
    """Objects that only the candidate finds."""
    regressed: Ints
    new: Ints
    """The candidate's false alarms that the baseline does not have."""
    gone: Ints
    """The baseline's that the candidate does not have."""


def find_moves(baseline: Evaluation, candidate: Evaluation, workers: Workers) -> Moves:
    (old_rows, old), (new_rows, new) = _false_alarms(baseline), _false_alarms(candidate)
    pairs = find_overlaps(new, old, SAME_BOX, workers)
    pairs = pairs.take(new.label[pairs.first] == old.label[pairs.second])
    pairs = pairs.take(descending_order(pairs.first, pairs.iou))
    same = pairs.take(assign(pairs.first, pairs.second, np.ones(len(pairs), np.int64)) != 0)
    return Moves(
        _found_only_by(candidate, baseline),
        _found_only_by(baseline, candidate),
        _most_confident_first(np.delete(new_rows, same.first), candidate),
        _most_confident_first(np.delete(old_rows, same.second), baseline),
    )


def _false_alarms(run: Evaluation) -> tuple[Ints, Boxes]:
    rows = np.flatnonzero(run.verdicts.predictions == Status.FP)
    boxes = run.dataset.predictions.take(rows)
    # A box without area overlaps nothing, not even itself in the other run.
    return rows, Boxes(boxes.image, boxes.label, np.maximum(boxes.xywh, [-np.inf, -np.inf, 1e-6, 1e-6]))


def _most_confident_first(rows: Ints, run: Evaluation) -> Ints:
    return rows[np.argsort(-run.dataset.predictions.confidence[rows], kind="stable")]


def _found_only_by(finder: Evaluation, other: Evaluation) -> Ints:
    rows = np.flatnonzero((finder.verdicts.objects == Status.TP) & (other.verdicts.objects == Status.FN))
    # NONE, for an object that nothing matched, picks the appended 0.
    sure, unsure = (
        np.append(run.dataset.predictions.confidence, [0])[run.matching.finder[rows]]
        for run in (finder, other)
    )
    return rows[np.argsort(unsure - sure, kind="stable")]

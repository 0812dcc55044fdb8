"""Types the error of each labelled keypoint, after Ronchi and Perona (2017)."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from reporter.arrays import NONE, Bools, Floats, Ints, pieces
from reporter.data.dataset import Dataset, Instances
from reporter.geometry.boxes import Boxes
from reporter.geometry.overlaps import find_overlaps
from reporter.geometry.poses import Poses, span_of
from reporter.geometry.skeleton import Skeleton
from reporter.match.matching import match
from reporter.measure.evaluation import Evaluation
from reporter.workers import Workers

PAIRED_FROM = 0.1
"""The OKS from which a prediction is a try at a pose. At the usual 0.5, the worst joints would go unseen."""
_GOOD, _NEAR = 0.85, 0.5
_PAIRS_AT_ONCE = 4096


class JointError(IntEnum):
    """In lower case, keys of summary.json's `keypoints`. They are the paper's names."""

    GOOD = 0
    JITTER = 1
    INVERSION = 2
    SWAP = 3
    MISS = 4


JOINT_ERRORS = {
    JointError.GOOD: ("Good", "on its joint"),
    JointError.JITTER: ("Jitter", "near its joint"),
    JointError.INVERSION: ("Left for right", "on the same joint of the other side"),
    JointError.SWAP: ("Another's", "on that joint of a neighbour"),
    JointError.MISS: ("Lost", "near none of these"),
}


@dataclass(frozen=True)
class Joints:
    """A row per labelled pose that a prediction tries at, whatever its confidence."""

    skeleton: Skeleton
    is_kept: Bools
    """The prediction reaches its confidence threshold."""
    type: Ints
    """Shape (rows, points): a `JointError`, or NONE for a point without a label."""
    closeness: Floats
    """Shape (rows, points): the point's term of OKS."""

    def counts(self, rows: Bools | slice = slice(None)) -> Ints:
        """Shape (points, `JointError`)."""
        return np.stack([(self.type[rows] == error).sum(axis=0) for error in JointError], axis=1)


def type_joints(evaluation: Evaluation, workers: Workers) -> Joints | None:
    """None unless the run is of poses."""
    dataset = evaluation.dataset
    labels, predicted = dataset.objects.shapes, dataset.predictions.shapes
    if not (isinstance(labels, Poses) and isinstance(predicted, Poses) and len(labels) and len(predicted)):
        return None
    loose = match(dataset, np.full(len(dataset.classes), PAIRED_FROM), "coco", workers)
    objects = np.flatnonzero(loose.matched_prediction != NONE)
    predictions = loose.matched_prediction[objects]
    if dataset.predictions.has_confidence:
        is_admitted = loose.ranking.place[loose.ranking.rank[predictions]] < labels.coco_table["ap"].cap
        objects, predictions = objects[is_admitted], predictions[is_admitted]

    kind, closeness = joint_errors(dataset, labels, objects, predicted.points[predictions], workers)
    threshold = evaluation.outcomes.thresholds[dataset.predictions.label[predictions]]
    is_kept = dataset.predictions.confidence[predictions] >= threshold
    return Joints(labels.skeleton, is_kept, kind, closeness)


def joint_errors(
    dataset: Dataset, labels: Poses, objects: Ints, points: Floats, workers: Workers
) -> tuple[Ints, Floats]:
    """`Joints.type` and `Joints.closeness` for the `points` that were predicted for these ascending rows."""
    own, mirrored = _on_both_sides(labels, objects, points)
    others = _on_neighbours(dataset, labels, objects, points, workers)
    best = np.maximum.reduce([own, mirrored, others])
    holds = {
        NONE: labels.visibility[objects] <= 0,
        JointError.MISS: best < _NEAR,
        JointError.GOOD: (own == best) & (own > _GOOD),
        JointError.JITTER: own == best,
        JointError.INVERSION: mirrored == best,
    }
    return np.select(list(holds.values()), list(holds), JointError.SWAP).astype(np.int8), own


def _on_both_sides(labels: Poses, rows: Ints, points: Floats) -> tuple[Floats, Floats]:
    """How close each point is to its own joint of these labels, and to that joint's mirror image."""
    joints, is_labelled = labels.points[rows], labels.visibility[rows] > 0
    mirrors = list(labels.skeleton.mirrors)
    return (
        labels.closeness(points - joints, rows) * is_labelled,
        labels.closeness(points - joints[:, mirrors], rows) * is_labelled[:, mirrors],
    )


def _on_neighbours(dataset: Dataset, labels: Poses, rows: Ints, points: Floats, workers: Workers) -> Floats:
    """How close each point is to that joint, on either side, of any other object of the class."""
    objects = dataset.objects
    low, high = span_of(points)
    spans = Instances(objects.image[rows], objects.label[rows], Boxes(np.hstack([low, high - low + 1])))
    reach = Instances(
        objects.image, objects.label, Boxes(np.add(labels.search_bounds(_NEAR), [-1, -1, 2, 2]))
    )
    pairs = find_overlaps(spans, reach, 0, workers)
    same_class = spans.label[pairs.first] == objects.label[pairs.second]
    pairs = pairs.take(same_class & (rows[pairs.first] != pairs.second))
    closest = np.zeros(points.shape[:2])
    for piece in pieces(len(pairs), _PAIRS_AT_ONCE):
        pose, neighbour = pairs.first[piece], pairs.second[piece]
        np.maximum.at(closest, pose, np.maximum(*_on_both_sides(labels, neighbour, points[pose])))
    return closest

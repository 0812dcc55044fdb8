"""What a change does to a row of a YOLO label file."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from reporter.arrays import NONE, Floats
from reporter.errors import InputError
from reporter.geometry.masks.column import Masks
from reporter.geometry.oriented import OrientedBoxes
from reporter.geometry.poses import Poses
from reporter.geometry.shapes import Outline
from reporter.mend.changes import Change, Job
from reporter.mend.formats.poses import labelled_points
from reporter.mend.formats.text_rows import rows_of, with_rows

_BOX_FIELDS = 5
_SQUARE = b"0 0 1 0 1 1 0 1".split()


def changed_text(content: bytes, changes: Sequence[Change], job: Job) -> bytes:
    # Ultralytics cannot read a file that mixes boxes and polygons.
    widest = max(map(len, rows_of(content, job)))
    blank = _blank_row(job, _has_polygons(job) and widest not in (_BOX_FIELDS, _BOX_FIELDS + 1))
    return with_rows(content, changes, job, partial(_changed, job=job), blank)


def notes_on(job: Job) -> list[str]:
    is_drawn = any(change.corners is not None for change in job.changes)
    if not is_drawn or job.labels.layout or job.settings.matching.geometry != "box":
        return []
    if job.labels.keypoints:
        return ["Only boxes were mended: a new label has no keypoints, and a moved one its old."]
    return ["The run is of boxes, so a new polygon is a rectangle, and a moved one is stretched to its box."]


def _has_polygons(job: Job) -> bool:
    return job.labels.layout is None and not job.labels.keypoints


def _blank_row(job: Job, is_polygon: bool) -> list[bytes]:
    """A new label before it gets its class and place, with the columns of the others."""
    points, per_point = job.labels.keypoints or (0, 0)
    unlabelled = [b"-1" if per_point == 2 else b"0"] * (points * per_point)
    shape = _SQUARE if is_polygon else [b"0"] * 4 + unlabelled
    return [b"0", *shape, *[b"1"] * (job.labels.confidence is not None)]


def _changed(old: Sequence[bytes], change: Change, job: Job) -> list[bytes]:
    fields, labels = list(old), job.labels
    if change.name is not None:
        fields[0] = b"%d" % _class_id(change.name, job)
    if change.corners is not None:
        has_track = change.row != NONE and labels.track is not None and labels.track[change.row] >= 0
        end = len(old) - (labels.confidence is not None) - bool(has_track)
        fields[1:end] = _shape(old[1:end], change.corners, change, job)
    return fields


def _shape(old: Sequence[bytes], corners: Floats, change: Change, job: Job) -> list[bytes]:
    """What takes the place of a row's box, polygon or pose."""
    extent, shapes = job.extents[change.image], job.dataset.predictions.shapes
    if isinstance(shapes, OrientedBoxes | Masks):
        [outline] = shapes[np.array([change.prediction])].outlines()
        if not outline:
            raise job.cannot_draw(change, "the model's mask is empty")
        return _spelled(_one_polygon(outline) / extent)
    near, far = corners.reshape(2, 2) / extent
    if _has_polygons(job) and len(old) > _BOX_FIELDS:
        points = np.array([float(field) for field in old if field != b"difficult"]).reshape(-1, 2)
        return _spelled(near + (far - near) * (points - points.min(axis=0)) / np.ptp(points, axis=0))
    box = _spelled(np.array([(near + far) / 2, far - near]))
    if isinstance(shapes, Poses) and job.labels.keypoints:
        points = labelled_points(shapes, change.prediction, extent) / (*extent, 1)
        if job.labels.keypoints[1] == 2:  # then a negative number marks a point without a label
            points = np.where(points[:, 2:] > 0, points[:, :2], -1)
        return [*box, *_spelled(points)]
    return [*box, *old[len(box) :]]


def _spelled(numbers: Floats) -> list[bytes]:
    return [b"%.6f" % number for number in numbers.ravel()]


def _one_polygon(outline: Outline) -> Floats:
    """A row holds one polygon, so each further part or hole hangs on a thread, walked there and back."""
    first, *others = (stroke.points for stroke in outline)
    return np.vstack([first, *(points for part in others for points in (first[:1], part, part[:1]))])


def _class_id(name: str, job: Job) -> int:
    id = job.class_id(name)
    if id is None and not job.labels.classes.declared:
        id = next((id for id, predicted in job.predicted_ids.items() if predicted == name), None)
    if id is None:
        raise InputError(
            f"A suspect of the class '{name}' was accepted, but the labels have no id for it. Add it to "
            "their names and run again, or reject those suspects."
        )
    return id

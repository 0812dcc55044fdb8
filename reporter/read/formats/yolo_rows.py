"""What a YOLO row holds: a box, a polygon or a pose, then perhaps a confidence and a track id."""

from dataclasses import replace

import numpy as np

from reporter.arrays import Bools, Floats, Ints
from reporter.geometry.boxes import iou
from reporter.geometry.envelopes import polygon_envelopes
from reporter.numerals import counted
from reporter.read.annotations import Annotations, Role
from reporter.read.files import refuse_rows
from reporter.read.formats.yolo_tracks import are_track_ids
from reporter.read.layout import CENTRE, Layout, are_fractions
from reporter.read.rows import Rows
from reporter.read.shapes.catalogue import READERS, offered
from reporter.read.shapes.reader import YoloRows
from reporter.read.source import Source

_BOX_FIELDS = 5
"""The class and the box's four numbers."""
_SAMPLE = 200

KeypointShape = tuple[int, int]
"""Ultralytics' `kpt_shape`: a pose's keypoints, and the numbers of each."""


def read_yolo_rows(annotations: Annotations, rows: Rows, source: Source) -> Annotations:
    """Fills in the boxes, any other shapes, and the confidences."""
    role = source.role
    cure = f"A YOLO row is `class cx cy w h`, then a confidence for predictions. For others set {role.value}."
    _refuse_unreadable(rows, annotations.source, cure)
    xywh = Layout(CENTRE).xywh({word: rows.column(place + 1) for place, word in enumerate(CENTRE)})
    stated = annotations.keypoints
    if stated and role is Role.PREDICTIONS and len(rows):
        stated = _predicted_shape(stated, int(rows.width.max()))
    has_track = _has_track(rows, xywh, stated, role) & are_fractions(xywh)
    shape = stated or _pose_shape(rows, rows.width - has_track, xywh)
    pose_width = _pose_width(shape)
    if role is Role.PREDICTIONS and _are_percentages(rows, has_track, pose_width, annotations.source):
        has_track = np.zeros(len(rows), bool)
    width = rows.width - has_track
    is_pose = (width == pose_width) | (width == pose_width + 1)
    is_polygon = (width > _BOX_FIELDS + 1) & ~is_pose
    # A class and pairs of coordinates are an odd number of fields. A confidence makes it even.
    has_confidence = np.where(is_pose, width > pose_width, width & 1 == 0)
    _refuse_mixed(rows, has_confidence, annotations.source, cure)
    scored = bool(has_confidence.any())
    sorted_rows = YoloRows(rows, width, is_polygon, is_pose)
    if is_polygon.any():
        xywh[is_polygon] = polygon_envelopes(*sorted_rows.polygons())
    kinds = {"polygon or oriented-box row": is_polygon, "pose row": is_pose}
    notes = [
        f"The {role.noun} hold {counted(int(marked.sum()), kind)}, read as the enclosing boxes."
        for kind, marked in kinds.items()
        if marked.any()
    ]
    words = ("class", *CENTRE, *(["confidence"] if scored else []), *(["_"] if has_track.any() else []))
    annotations = replace(
        annotations,
        xywh=xywh,
        geometries=offered(lambda reader: reader.in_yolo(sorted_rows)),
        keypoints=shape,
        confidence=rows.column(width - 1).copy() if scored else None,
        track=np.where(has_track, rows.column(width), -1).astype(np.int64) if has_track.any() else None,
        layout=None if notes else Layout(words),
    )
    reader = READERS.get(source.matching.geometry)
    return reader.from_yolo(annotations, sorted_rows, source) if reader else annotations.noting(*notes)


def _refuse_unreadable(rows: Rows, source: str, cure: str) -> None:
    short = rows.width < _BOX_FIELDS
    finite = np.isfinite(rows.values)
    refuse_rows(
        source,
        short if finite.all() else short | ~np.logical_and.reduceat(finite, rows.first),
        lambda row: (
            f"{rows.quote(row)} has {counted(rows.width[row], 'field')}"
            if short[row]
            else f"{rows.quote(row)} holds something that is not a finite number"
        ),
        cure,
    )


def _refuse_mixed(rows: Rows, has_confidence: Bools, source: str, cure: str) -> None:
    """Names the rows that are in the minority."""
    refuse_rows(
        source,
        ~has_confidence if 2 * has_confidence.sum() >= len(rows) else has_confidence,
        lambda row: (
            f"{rows.quote(row)} has {counted(rows.width[row], 'field')}, so "
            f"{'a' if has_confidence[row] else 'no'} confidence, unlike the other rows"
        ),
        cure,
    )


def _predicted_shape(of_labels: KeypointShape, longest: int) -> KeypointShape:
    """A model may have been trained without the visibility that the labels have."""
    flat = of_labels[0], 2
    is_flat = _pose_width(flat) <= longest < min(_pose_width(flat) + 3, _pose_width(of_labels))
    return flat if is_flat else of_labels


def _are_percentages(rows: Rows, has_track: Bools, pose_width: int, source: str) -> bool:
    """A whole number that follows no confidence may itself be one, in percent."""
    if not has_track.any():
        return False
    before = rows.width[has_track] - 1
    lacks_confidence = (before == pose_width) | ((before % 2 == 1) & (before != pose_width + 1))
    return bool(lacks_confidence.all()) and not are_track_ids(rows, has_track, source)


def _has_track(rows: Rows, xywh: Floats, keypoints: KeypointShape | None, role: Role) -> Bools:
    """A tracker adds a whole number from 1, except in frames where it has no ids."""
    last = rows.column(rows.width - 1)
    whole: Bools = (rows.width > _BOX_FIELDS) & (last >= 1) & (last < 2**31)
    whole[whole] = last[whole] % 1 == 0
    if not whole.any():
        return whole
    longest = rows.width.max()
    if longest > _BOX_FIELDS + 2:
        return whole & _end_in_ids(rows, whole, xywh, keypoints, role)
    is_longest: Bools = rows.width == longest
    # Ones alone are confidences after a box, and one object's id after a confidence.
    are_ids = last[whole].max() > 1 or (longest == _BOX_FIELDS + 2 and rows.width.min() > _BOX_FIELDS)
    return is_longest & bool(whole[is_longest].all() and are_ids)


def _end_in_ids(rows: Rows, whole: Bools, xywh: Floats, keypoints: KeypointShape | None, role: Role) -> bool:
    """A pose may also end in a visibility of up to 2, a polygon in 1, and either in a confidence of 1."""
    highest, longest = rows.column(rows.width - 1)[whole].max(), rows.width.max()
    if highest > 2:
        return bool(longest != _pose_width(keypoints))
    if shape := keypoints or _pose_shape(rows, rows.width, xywh):
        spare = longest - _pose_width(shape)
        if 0 <= spare <= 2:
            return bool(spare == 2 or (spare == 1 and highest == 2))
    if highest == 2 or _pose_shape(rows, rows.width - whole, xywh):
        return True
    # One object's id follows a confidence, which makes a polygon's count of fields odd.
    return role is Role.PREDICTIONS and whole.sum() > 1 and np.array_equal(whole, rows.width & 1 == 1)


def _pose_width(shape: KeypointShape | None) -> int:
    """The fields of a pose row without a confidence, or -2 when there are no poses."""
    return -2 if shape is None else _BOX_FIELDS + shape[0] * shape[1]


def _pose_shape(rows: Rows, width: Ints, xywh: Floats) -> KeypointShape | None:
    """The keypoints that the long rows hold after their box, or None if those rows are polygons."""
    long = np.flatnonzero(width > _BOX_FIELDS + 1)
    if not len(long) or (width[long] != width[long[0]]).any():
        return None
    fields = int(width[long[0]])
    sample = long[:: len(long) // _SAMPLE + 1]
    tail = rows.values[rows.first[sample, None] + np.arange(_BOX_FIELDS, fields)]
    for dimensions in (3, 2):
        points, spare = divmod(fields - _BOX_FIELDS, dimensions)
        if not points or spare > 1:
            continue
        shaped = tail[:, : points * dimensions].reshape(len(sample), points, dimensions)
        flags = shaped[..., 2:]
        has_flags = dimensions == 3 and np.isin(flags, (0, 1, 2)).all() and (flags == 2).any()
        spread = _fill_their_boxes if points > 2 else _span_their_boxes
        if has_flags or (points > 1 and spread(shaped[..., :2], xywh[sample])):
            return points, dimensions
    return None


def _span_their_boxes(points: Floats, xywh: Floats) -> bool:
    """Two keypoints, such as a head and a tail, lie in their box and far apart."""
    if len(xywh) < 3 or (xywh[:, 2:] <= 0).any():
        return False
    # Each keypoint's place in its box, from 0 to 1 along either axis.
    place = (points - xywh[:, None, :2]) / xywh[:, None, 2:]
    is_inside = (np.abs(place - 0.5) < 0.6).all(axis=(1, 2))
    return bool(is_inside.mean() > 0.9 and np.median(np.ptp(place, axis=1).max(axis=1)) > 0.6)


def _fill_their_boxes(points: Floats, xywh: Floats) -> bool:
    """Keypoints spread over their box. A polygon's later points do not, over a box made of its first two."""
    seen = np.abs(points).max(axis=2, keepdims=True) > 0
    posed = seen.sum(axis=(1, 2)) > 2
    if not posed.any():
        return False
    points, seen, xywh = points[posed], seen[posed], xywh[posed]
    # The envelope of each pose's visible keypoints, and the share of it that lies in the box.
    low = np.where(seen, points, np.inf).min(axis=1)
    high = np.where(seen, points, -np.inf).max(axis=1)
    envelope = np.concatenate([low, high - low], axis=1)
    inside = iou(envelope, xywh, np.ones(len(xywh), bool))
    return bool(np.median(inside) > 0.9 and np.median(iou(envelope, xywh)) > 0.25)

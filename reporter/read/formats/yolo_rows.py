"""What a YOLO row holds: a box, a polygon or a pose, then perhaps a confidence and a track id."""

from dataclasses import replace

import numpy as np

from reporter.boxes.arrays import Bools, Floats, Ints, count_up, starts_of
from reporter.boxes.overlap import iou
from reporter.numerals import counted
from reporter.read.files import refuse_rows
from reporter.read.layout import CENTRE, Layout, are_fractions
from reporter.read.rows import Rows
from reporter.read.side import Role, Side

_BOX = 5
_SAMPLE = 200


def read_yolo_rows(side: Side, rows: Rows, role: Role) -> Side:
    """Fills in the boxes and confidences."""
    cure = f"A YOLO row is `class cx cy w h`, then a confidence for predictions. For others set {role.value}."
    _refuse_unreadable(rows, side.source, cure)
    xywh = Layout(CENTRE).xywh({word: rows.column(place + 1) for place, word in enumerate(CENTRE)})
    has_track = _has_track(rows, side.keypoints) & are_fractions(xywh)
    width = rows.width - has_track
    pose_width = _pose_width(rows, width, xywh, side.keypoints)
    is_pose = (width == pose_width) | (width == pose_width + 1)
    is_polygon = (width > _BOX + 1) & ~is_pose
    has_confidence = np.where(is_pose, width > pose_width, width & 1 == 0)
    if has_confidence.any():
        refuse_rows(
            side.source,
            ~has_confidence if has_confidence.mean() >= 0.5 else has_confidence,
            lambda row: (
                f"{rows.quote(row)} has {counted(rows.width[row], 'field')}, so "
                f"{'a' if has_confidence[row] else 'no'} confidence, unlike the other rows"
            ),
            cure,
        )
    scored = bool(has_confidence.any())
    if is_polygon.any():
        xywh[is_polygon] = _enclosing(rows.values, rows.first[is_polygon] + 1, (width[is_polygon] - 1) // 2)
    kinds = {"polygon or oriented-box row": is_polygon, "pose row": is_pose}
    notes = [
        f"The {role.noun} hold {counted(int(marked.sum()), kind)}, read as the enclosing boxes."
        for kind, marked in kinds.items()
        if marked.any()
    ]
    words = ("class", *CENTRE, *(["confidence"] if scored else []), *(["_"] if has_track.any() else []))
    return replace(
        side,
        xywh=xywh,
        confidence=rows.column(width - 1).copy() if scored else None,
        track=np.where(has_track, rows.column(width), -1).astype(np.int64) if has_track.any() else None,
        layout=None if notes else Layout(words),
    ).noting(*notes)


def _refuse_unreadable(rows: Rows, source: str, cure: str) -> None:
    short = rows.width < _BOX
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


def _has_track(rows: Rows, keypoints: tuple[int, int] | None) -> Bools:
    """A tracker adds a whole number from 1, except in frames where it has no ids."""
    last = rows.column(rows.width - 1)
    whole: Bools = (rows.width > _BOX) & (last >= 1) & (last < 2**31)
    whole[whole] = last[whole] % 1 == 0
    if not whole.any():
        return whole
    longest = rows.width.max()
    if longest > _BOX + 2:  # a pose ends in a visibility of up to 2, and a polygon may end in 1
        is_label = keypoints is not None and longest == _BOX + keypoints[0] * keypoints[1]
        return whole & bool(last[whole].max() > 2 and not is_label)
    is_longest: Bools = rows.width == longest
    # Ones alone are confidences after a box, and one object's id after a confidence.
    are_ids = last[whole].max() > 1 or (longest == _BOX + 2 and rows.width.min() > _BOX)
    return is_longest & bool(whole[is_longest].all() and are_ids)


def _pose_width(rows: Rows, width: Ints, xywh: Floats, keypoints: tuple[int, int] | None) -> int:
    """The fields of a pose row without a confidence, or -2 when there are no poses."""
    if keypoints is not None:
        return _BOX + keypoints[0] * keypoints[1]
    long = np.flatnonzero(width > _BOX + 1)
    if not len(long) or (width[long] != width[long[0]]).any():
        return -2
    fields = int(width[long[0]])
    sample = long[:: len(long) // _SAMPLE + 1]
    tail = rows.values[rows.first[sample, None] + np.arange(_BOX, fields)]
    for dimensions in (3, 2):
        points, spare = divmod(fields - _BOX, dimensions)
        if not points or spare > 1:
            continue
        shaped = tail[:, : points * dimensions].reshape(len(sample), points, dimensions)
        flags = shaped[..., 2:]
        has_flags = dimensions == 3 and np.isin(flags, (0, 1, 2)).all() and (flags == 2).any()
        if has_flags or (points > 2 and _fill_their_boxes(shaped[..., :2], xywh[sample])):
            return fields - spare
    return -2


def _fill_their_boxes(points: Floats, xywh: Floats) -> bool:
    """Keypoints spread over their box. A polygon's later points do not, over a box made of its first two."""
    seen = np.abs(points).max(axis=2, keepdims=True) > 0
    posed = seen.sum(axis=(1, 2)) > 2
    if not posed.any():
        return False
    points, seen, xywh = points[posed], seen[posed], xywh[posed]
    low, high = np.where(seen, points, np.inf).min(axis=1), np.where(seen, points, -np.inf).max(axis=1)
    hull = np.concatenate([low, high - low], axis=1)
    inside = iou(hull, xywh, np.ones(len(xywh), bool))
    return bool(np.median(inside) > 0.9 and np.median(iou(hull, xywh)) > 0.25)


def _enclosing(values: Floats, first: Ints, points: Ints) -> Floats:
    x_fields = np.repeat(first, points) + 2 * count_up(points)
    corners = np.stack([values[x_fields], values[x_fields + 1]], axis=1)
    starts = starts_of(points)[:-1]
    low = np.minimum.reduceat(corners, starts)
    return np.concatenate([low, np.maximum.reduceat(corners, starts) - low], axis=1)

"""Upright boxes, and the arithmetic on xywh rows that every geometry's envelopes use too."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from reporter.arrays import Bools, Floats, Ints, in_pieces
from reporter.geometry.shapes import Rows, Shapes

if TYPE_CHECKING:
    import pyarrow as pa


@dataclass(frozen=True)
class Boxes(Shapes):
    """Widths stay as read, since a trip through corners can push an IoU across a threshold."""

    name = "box"

    def __getitem__(self, rows: Rows) -> Self:
        if isinstance(rows, slice) or rows.dtype == bool:
            return type(self)(self.xywh[rows])
        return type(self)(self.xywh.take(rows, axis=0))  # eight times as quick as indexing

    def followed_by(self, other: Self) -> Self:
        return type(self)(np.concatenate([self.xywh, other.xywh]))

    def scaled(self, factors: Floats) -> Self:
        return type(self)((self.xywh.reshape(-1, 2, 2) * factors.reshape(-1, 1, 2)).reshape(-1, 4))

    def areas(self) -> Floats:
        return box_areas(self.xywh)

    def similarity(self, rows: Ints, objects: Self, object_rows: Ints, crowd: Bools | None = None) -> Floats:
        def of(pairs: slice) -> Floats:
            ours, theirs = self.xywh.take(rows[pairs], axis=0), objects.xywh.take(object_rows[pairs], axis=0)
            return iou(ours, theirs, None if crowd is None else crowd[pairs])

        return in_pieces(of, len(rows))

    def least_side_share(self, floor: float) -> float:
        return floor * 0.999  # a hair less, for rounding

    def pixel_inclusive(self) -> Self:
        """The devkit counts the pixels at both ends of a side."""
        return type(self)(self.xywh + np.array([0, 0, 1, 1]))

    def outlines(self) -> None:
        return None

    def to_arrow(self) -> dict[str, "pa.Array"]:
        return {}

    @classmethod
    def from_arrow(cls, xywh: Floats, table: "pa.Table") -> Self:
        return cls(xywh)


def box_areas(xywh: Floats) -> Floats:
    return xywh[:, 2] * xywh[:, 3]


def centres(xywh: Floats) -> Floats:
    return xywh[:, :2] + xywh[:, 2:] / 2


def intersection(first: Floats, second: Floats) -> Floats:
    """The area shared by each pair of xywh rows."""
    x, y, w, h = first.T
    other_x, other_y, other_w, other_h = second.T
    shared = _shared_length(x, w, other_x, other_w)
    shared *= _shared_length(y, h, other_y, other_h)
    return shared


def _shared_length(start: Floats, side: Floats, other_start: Floats, other_side: Floats) -> Floats:
    length: Floats = np.minimum(start + side, other_start + other_side) - np.maximum(start, other_start)
    return length.clip(0, np.inf)  # several times as quick as np.maximum with a number


def iou(first: Floats, second: Floats, second_is_crowd: Bools | None = None) -> Floats:
    """IoU of each pair of xywh rows."""
    return iou_of_areas(intersection(first, second), box_areas(first), box_areas(second), second_is_crowd)


def iou_of_areas(shared: Floats, first: Floats, second: Floats, second_is_crowd: Bools | None) -> Floats:
    """Against a crowd, it is the share of the first shape that lies in the crowd, as in COCO."""
    union = first + second - shared
    if second_is_crowd is not None:
        union = np.where(second_is_crowd, first, union)
    overlap: Floats = (shared / union.clip(np.finfo(float).tiny, np.inf)).clip(0, 1)
    return overlap

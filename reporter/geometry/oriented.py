"""Oriented boxes: any four corners in order, turned rectangles among them, with their exact IoU."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from reporter.arrays import Bools, Floats, Ints, in_pieces
from reporter.geometry.boxes import intersection, iou_of_areas
from reporter.geometry.columns import from_list_column, to_list_column
from reporter.geometry.shapes import Outline, Polyline, Rows, Shapes

if TYPE_CHECKING:
    import pyarrow as pa

SQUARE_BELOW = 1.2
"""A box that is less elongated has no long side to speak of."""
_PAIRS_AT_ONCE = 1024  # their 16 pairs of edges stay in the processor's cache
_NEXT = [1, 2, 3, 0]
_UNIT_CORNERS = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])


@dataclass(frozen=True)
class OrientedBoxes(Shapes):
    name = "obb"

    points: Floats
    """Shape (rows, 4, 2): the corners, in order around the box either way."""
    area: Floats

    @classmethod
    def of_corners(cls, points: Floats) -> Self:
        points = points.reshape(-1, 4, 2)
        x, y = _by_corner(points)
        left, top = x.min(axis=0), y.min(axis=0)
        xywh = np.stack([left, top, x.max(axis=0) - left, y.max(axis=0) - top], axis=1)
        diagonals_cross = (x[2] - x[0]) * (y[3] - y[1]) - (y[2] - y[0]) * (x[3] - x[1])
        return cls(xywh, points, np.abs(diagonals_cross) / 2)

    def __getitem__(self, rows: Rows) -> Self:
        return type(self)(self.xywh[rows], self.points[rows], self.area[rows])

    def followed_by(self, other: Self) -> Self:
        return self.of_corners(np.concatenate([self.points, other.points]))

    def scaled(self, factors: Floats) -> Self:
        return self.of_corners(self.points * factors[:, None])

    def areas(self) -> Floats:
        return self.area

    def similarity(self, rows: Ints, objects: Self, object_rows: Ints, crowd: Bools | None = None) -> Floats:
        def shared_by(pairs: slice) -> Floats:
            ours = self.points.take(rows[pairs], axis=0)
            return _shared_area(ours, objects.points.take(object_rows[pairs], axis=0))

        shared = in_pieces(shared_by, len(rows), _PAIRS_AT_ONCE)
        our_area, their_area = self.area[rows], objects.area[object_rows]
        shared = np.minimum(shared, np.minimum(our_area, their_area))
        # Rounding error must not decide whether an IoU of exactly 0.5 passes, or touching boxes overlap.
        return iou_of_areas(shared, our_area, their_area, crowd).round(12)

    def similarity_bound(self, rows: Ints, objects: Self, object_rows: Ints, crowd: Bools | None) -> Floats:
        ours, theirs = self.area[rows], objects.area[object_rows]
        envelopes_share = intersection(self.xywh.take(rows, axis=0), objects.xywh.take(object_rows, axis=0))
        return iou_of_areas(np.minimum(envelopes_share, np.minimum(ours, theirs)), ours, theirs, crowd) + 1e-9

    def sides(self) -> tuple[Floats, Floats]:
        """Each box's long and short side as x, y: the mean of two opposite edges."""
        a, b, c, d = self.points.transpose(1, 0, 2)
        one, other = (b - a + c - d) / 2, (d - a + c - b) / 2
        is_longer = (np.hypot(*one.T) >= np.hypot(*other.T))[:, None]
        return np.where(is_longer, one, other), np.where(is_longer, other, one)

    def directions(self) -> Floats:
        """Of the long sides, in degrees clockwise from the horizontal: from 0 to 180."""
        x, y = self.sides()[0].T
        degrees: Floats = np.degrees(np.arctan2(y, x)) % 180
        return degrees

    def elongations(self) -> Floats:
        """How many times longer than wide each box is."""
        length, width = (np.hypot(*side.T) for side in self.sides())
        times: Floats = length / np.maximum(width, 1e-12)
        return times

    def turned(self, degrees: Floats) -> Self:
        """Clockwise, each about its centre."""
        centres = self.points.mean(axis=1, keepdims=True)
        offsets = (self.points - centres) @ [1, 1j] * np.exp(1j * np.radians(degrees))[:, None]
        return self.of_corners(centres + np.stack([offsets.real, offsets.imag], axis=2))

    def crossed(self) -> Bools:
        """Marks the corners that are out of order, so that two sides cross."""
        x, y = _by_corner(self.points)
        dx, dy = x[_NEXT] - x, y[_NEXT] - y
        bend = dx * dy[_NEXT] - dy * dx[_NEXT]
        # Such a shape bends twice each way. Rounding alone does that to a sliver, which is let be.
        least = (self.xywh[:, 2:] ** 2).sum(axis=1) / 50
        bends_twice = ((bend > 0).sum(axis=0) == 2) & ((bend < 0).sum(axis=0) == 2)
        is_crossed: Bools = bends_twice & (bend.max(axis=0) > least) & (bend.min(axis=0) < -least)
        return is_crossed

    def outlines(self) -> Sequence[Outline]:
        return [[Polyline(corners)] for corners in self.points]

    def to_arrow(self) -> dict[str, "pa.Array"]:
        return {"corners": to_list_column(self.points)}

    @classmethod
    def from_arrow(cls, xywh: Floats, table: "pa.Table") -> Self:
        return cls.of_corners(from_list_column(table["corners"]))


def corners_of_turned(boxes: Floats) -> Floats:
    """From rows of centre x, centre y, width, height and radians clockwise. NaN for a negative size."""
    centre_x, centre_y, width, height, radians = np.ascontiguousarray(boxes.T)
    width = np.where((width < 0) | (height < 0), np.nan, width)
    across, down = _UNIT_CORNERS[:, :1] * width, _UNIT_CORNERS[:, 1:] * height
    cos, sin = np.cos(radians), np.sin(radians)
    x, y = centre_x + (across * cos - down * sin), centre_y + (across * sin + down * cos)
    return np.stack([x.T, y.T], axis=2)


def corners_of_upright(xywh: Floats) -> Floats:
    corners: Floats = xywh[:, None, :2] + xywh[:, None, 2:] * (_UNIT_CORNERS + 0.5)
    return corners


def tightest_corners(points: Floats) -> Floats:
    """Four points as they are. Of any other polygon, the corners of the smallest rectangle around it."""
    if len(points) > 4 and (points[0] == points[-1]).all():  # some tools close the ring
        points = points[:-1]
    if len(points) == 4:
        return points
    if not len(points) or not np.isfinite(points).all():
        return np.full((4, 2), np.nan)
    import cv2

    origin = points.min(axis=0)  # OpenCV computes in single precision
    corners: Floats = cv2.boxPoints(cv2.minAreaRect((points - origin).astype(np.float32))) + origin
    return corners


def _by_corner(points: Floats) -> Floats:
    """Shape (2, 4, rows), so that NumPy's inner loops run along the rows."""
    return np.ascontiguousarray(points.transpose(2, 1, 0))


def _shared_area(first: Floats, second: Floats) -> Floats:
    """The area that each pair of quadrilaterals shares, convex or not.

    A polygon is the signed sum of the regions under its edges. So the shared area is a signed sum over all
    pairs of edges, and it comes to half the sum of the areas between the two edges of each pair. Nothing
    is clipped, so shared edges and equal boxes are no special cases.
    """
    ours, theirs = _by_corner(first), _by_corner(second)
    origin = ours[:, :1]
    left, right, start, slope, way = (column[:, None] for column in _edges(ours - origin))
    other_left, other_right, other_start, other_slope, other_way = _edges(theirs - origin)

    # The x range under both edges, and the vertical gap between them at either end of it.
    low = np.maximum(left, other_left)
    width = np.maximum(np.minimum(right, other_right) - low, 0)
    gap = (start + slope * (low - left)) - (other_start + other_slope * (low - other_left))
    end_gap = gap + (slope - other_slope) * width

    # A trapezium, or two triangles where the edges cross.
    both_ends = np.abs(gap) + np.abs(end_gap)
    crossing = np.minimum(gap * end_gap, 0) / np.maximum(both_ends, 1e-300)
    twice_between = width * (both_ends + 2 * crossing)
    shared: Floats = np.abs(((twice_between * other_way).sum(axis=1) * way[:, 0]).sum(axis=0)) / 4
    return shared


def _edges(corners: Floats) -> tuple[Floats, ...]:
    """Each edge's left and right x, its y at the left, its slope, and whether it runs right (1) or left."""
    x, y = corners
    next_x, next_y = x[_NEXT], y[_NEXT]
    run = next_x - x
    slope = (next_y - y) / np.where(run == 0, np.inf, run)
    return np.minimum(x, next_x), np.maximum(x, next_x), np.where(run > 0, y, next_y), slope, np.sign(run)

"""The upright boxes around polygons, rotated rectangles and ellipses.

Angles are in degrees, clockwise on the image. A shape with a missing number gets an envelope of NaN.
"""

import math
from collections.abc import Sequence

import numpy as np

from reporter.arrays import Floats, Ints, starts_of

Point = Sequence[float]
Corners = tuple[float, float, float, float]
"""x1, y1, x2, y2."""
_UNDEFINED = (math.nan,) * 4
_RIM_POINTS = 96


def around_points(points: Sequence[Point]) -> Corners:
    if not points or any(len(point) != 2 or not math.isfinite(point[0] + point[1]) for point in points):
        return _UNDEFINED
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def box_points(corners: Corners) -> list[Point]:
    """The four corners, clockwise from the top left."""
    x1, y1, x2, y2 = corners
    return [(x1, y1), (x2, y1), (x2, y2), (x1, y2)]


def ellipse_points(centre: Point, radii: Point, degrees: float = 0) -> list[Point]:
    """Enough points on the rim that their polygon lacks under 0.1% of the area."""
    (x, y), (across, down) = centre, radii
    turns = [step * math.tau / _RIM_POINTS for step in range(_RIM_POINTS)]
    return rotated(
        [(x + across * math.cos(turn), y + down * math.sin(turn)) for turn in turns], degrees, centre
    )


def rotated(points: Sequence[Point], degrees: float, pivot: Point) -> list[Point]:
    cos, sin = _cos_sin(degrees)
    pivot_x, pivot_y = pivot
    offsets = [(x - pivot_x, y - pivot_y) for x, y in points]
    return [(pivot_x + x * cos - y * sin, pivot_y + x * sin + y * cos) for x, y in offsets]


def around_ellipse(centre: Point, radii: Point, degrees: float = 0) -> Corners:
    cos, sin = _cos_sin(degrees)
    half_width = math.hypot(radii[0] * cos, radii[1] * sin)
    half_height = math.hypot(radii[0] * sin, radii[1] * cos)
    x, y = centre
    return x - half_width, y - half_height, x + half_width, y + half_height


def polygon_envelopes(points: Floats, counts: Ints) -> Floats:
    """An xywh per polygon. Their points lie end to end, shape (points, 2), and each has its `counts`."""
    starts = starts_of(counts)[:-1]
    top_left = np.minimum.reduceat(points, starts)
    bottom_right = np.maximum.reduceat(points, starts)
    return np.concatenate([top_left, bottom_right - top_left], axis=1)


def _cos_sin(degrees: float) -> tuple[float, float]:
    radians = math.radians(degrees) if math.isfinite(degrees) else math.nan  # cos(inf) would raise
    return math.cos(radians), math.sin(radians)

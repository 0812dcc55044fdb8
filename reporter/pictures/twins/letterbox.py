"""Takes off the plain bars with which a picture was padded to another shape."""

import numpy as np

from reporter.arrays import Floats
from reporter.pictures.encode import Picture, resize
from reporter.pictures.thumbnails import THUMBNAIL_SIDE as SIDE

_THINNEST, _THICKEST = 2, SIDE // 3
_RIPPLE = 3  # in grey levels, from compression
_LEAST_EDGE = 0.7
"""The share of a bar's length along which the picture stands out. A plain backdrop ends in no such edge."""


def without_bars(thumbnail: Picture) -> tuple[Picture, Floats]:
    """Also the matrix that takes (x, y, 1), in fractions, from the thumbnail to what is left of it."""
    matrix = np.eye(3)
    for axis, lines in enumerate((thumbnail.T, thumbnail)):
        if bar := _bar_width(lines):
            matrix[axis, [axis, 2]] = SIDE / (SIDE - 2 * bar), -bar / (SIDE - 2 * bar)
            inside = thumbnail[bar:-bar] if axis else thumbnail[:, bar:-bar]
            return resize(inside, SIDE, SIDE), matrix
    return thumbnail, matrix


def each_without_bars(thumbnails: Picture) -> tuple[Picture, Floats]:
    insides, matrices = zip(*map(without_bars, thumbnails), strict=True)
    return np.array(insides), np.array(matrices)


def _bar_width(lines: Picture) -> int:
    """Of the bars at the first and the last lines, or 0."""
    colour = int(lines[0, 0])
    if abs(colour - int(lines[-1, -1])) > _RIPPLE or abs(colour - int(lines[0, SIDE // 2])) > _RIPPLE:
        return 0
    standing_out = (np.abs(lines.astype(int) - colour) > _RIPPLE).mean(axis=1)
    first, last = (int(np.argmax(shares > 1 - _LEAST_EDGE)) for shares in (standing_out, standing_out[::-1]))
    bar = max(first, last)
    if abs(first - last) > 1 or not _THINNEST <= bar <= _THICKEST:
        return 0
    is_plain = not (standing_out[: bar - 2].any() or standing_out[::-1][: bar - 2].any())
    has_edges = max(standing_out[bar + 1], standing_out[-bar - 2]) >= _LEAST_EDGE
    return bar if is_plain and has_edges else 0

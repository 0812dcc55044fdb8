"""Lays thumbnails over others, a stack at a time, and measures how much of their detail is the same."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from reporter.arrays import Bools, Floats
from reporter.pictures.encode import Picture
from reporter.pictures.thumbnails import THUMBNAIL_SIDE as SIDE
from reporter.pictures.twins.alignment import MARGIN, aligned, shared_pixels

# Each filter is the matrix that does it to a picture's columns.
_UNFILTERED = np.eye(SIDE, dtype=np.float32)
_FINE, _COARSE = (cv2.GaussianBlur(_UNFILTERED, (1, 0), 0, sigmaY=pixels) for pixels in (1.0, 2.7))
"""Detail lies between these blurs. Anything finer is resampling."""
_PATCH = cv2.blur(_UNFILTERED, (1, 7))

_LEAST_SHARED = 0.5
_LEAST_DETAIL = 0.4  # in grey levels. A picture with less is blank
_SMALLEST_BOX = 2.5  # in pixels. The blur hides a smaller object
_LEAST_SPREAD, _SLIGHT_MOVE = 0.06, 0.02
_TONES = 12
_FRACTIONS_TO_PIXELS = np.array([(SIDE, 0, -0.5), (0, SIDE, -0.5), (0, 0, 1)])


class Likeness(NamedTuple):
    """An entry per pair. Those that cannot be compared have no detail in common, and endless change."""

    detail: Floats
    """The correlation of the fine detail. Scenes that are only laid out alike share little."""
    objects: Floats
    """The same inside the boxes, where a fixed camera's pictures differ. NaN without one that shows."""
    change: Floats
    """The difference in the most changed patch, over the picture's typical detail."""
    matrix: Floats
    """Shape (pairs, 3, 3): takes (x, y, 1) from the first picture to the other, in fractions of a side."""


def laid_over(thumbnails: Picture, others: Picture, spans: Floats, boxes: Sequence[Floats]) -> Likeness:
    """Each of `others` shows about these `spans` of its thumbnail, whose objects have the corners `boxes`."""
    ours, theirs = thumbnails.astype(np.float32), others.astype(np.float32)
    warps = aligned(_filtered(ours, _FINE), _filtered(theirs, _FINE), spans)
    matrix = np.linalg.inv(_FRACTIONS_TO_PIXELS) @ warps @ _FRACTIONS_TO_PIXELS
    shared = shared_pixels(warps)
    share = shared.sum(axis=(1, 2)) / (SIDE - 2 * MARGIN) ** 2
    overlaps = np.minimum(share, share * np.linalg.det(warps)) >= _LEAST_SHARED
    for row in np.flatnonzero(overlaps):
        ours[row], theirs[row] = _in_common_tones(ours[row], _warped(theirs[row], warps[row]), shared[row])
    ours, theirs = _detail(ours), _detail(theirs)

    # Any spot on a blank surface can be moved and stretched onto any other.
    is_moved = np.abs(matrix - np.eye(3)).max(axis=(1, 2)) > _SLIGHT_MOVE
    typical = _deviation(ours, shared)
    is_blank = (typical < _LEAST_DETAIL) | (is_moved & (_spread(ours, shared) < _LEAST_SPREAD))
    compared = overlaps & ~is_blank

    in_boxes = np.array([_inside(each) for each in boxes]) & shared
    objects = np.where(in_boxes.any(axis=(1, 2)), _correlation(ours, theirs, in_boxes), np.nan)
    most_changed = np.sqrt(_filtered((ours - theirs) ** 2, _PATCH).max(axis=(1, 2)))
    return Likeness(
        detail=np.where(compared, _correlation(ours, theirs, shared), 0),
        objects=np.where(compared, objects, 0),
        change=np.where(compared, most_changed / typical.clip(_LEAST_DETAIL), np.inf),
        matrix=matrix,
    )


def has_detail(thumbnails: Picture) -> Bools:
    """Two blank pictures are no copies, even if they are the same to the pixel."""
    inner = shared_pixels(np.tile(np.eye(3), (len(thumbnails), 1, 1)))
    return _deviation(_detail(thumbnails.astype(np.float32)), inner) >= _LEAST_DETAIL


def is_visible(boxes: Floats) -> Bools:
    """Of corners, in fractions: whether the object shows on a thumbnail."""
    is_large: Bools = (boxes[:, 2:] - boxes[:, :2]).max(axis=1) * SIDE >= _SMALLEST_BOX
    return is_large


def _filtered(pictures: Floats, along_columns: Picture) -> Floats:
    filtered: Floats = along_columns @ pictures @ along_columns.T
    return filtered


def _detail(pictures: Floats) -> Floats:
    detail: Floats = np.subtract(_filtered(pictures, _FINE), _filtered(pictures, _COARSE))
    return detail


def _warped(picture: Floats, warp: Floats) -> Floats:
    flags, border = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
    return np.asarray(cv2.warpAffine(picture, warp[:2], (SIDE, SIDE), flags=flags, borderMode=border))


def _in_common_tones(first: Floats, second: Floats, shared: Bools) -> tuple[Floats, Floats]:
    """The darker, and the lighter in its grey levels, which undoes any change of brightness or gamma.

    What darkening has crushed could not be brought back.
    """
    with_levels = [(each.copy(), np.sort(each[shared])) for each in (first, second)]
    (darker, dark_levels), (lighter, levels) = sorted(with_levels, key=lambda each: each[1].sum())
    # Evenly spaced in grey, so that the noise of a plain background is not stretched.
    tones = levels[0] + (levels[-1] - levels[0]) * np.arange(_TONES) / (_TONES - 1)
    ranks = np.minimum(levels.searchsorted(tones.astype(np.float32)), len(levels) - 1)
    return darker, np.where(shared, np.interp(lighter, levels[ranks], dark_levels[ranks]), darker)


def _inside(boxes: Floats) -> Bools:
    """With a pixel's margin, for the objects' outlines."""
    inside = np.zeros((SIDE, SIDE), bool)
    with_margin = boxes[is_visible(boxes)] * SIDE + (-1, -1, 2, 2)
    for left, top, right, bottom in with_margin.clip(0, SIDE).astype(int).tolist():
        inside[top:bottom, left:right] = True
    return inside


def _mean(pictures: Floats, within: Bools) -> Floats:
    mean: Floats = (pictures * within).sum(axis=(1, 2)) / np.count_nonzero(within, axis=(1, 2)).clip(1)
    return mean


def _centred(pictures: Floats, within: Bools) -> Floats:
    """As vectors, with 0 for the pixels that are not `within`."""
    centre = _mean(pictures, within).astype(np.float32)[:, None, None]
    return ((pictures - centre) * within).reshape(len(pictures), -1)


def _deviation(pictures: Floats, within: Bools) -> Floats:
    variance = _mean(pictures**2, within) - _mean(pictures, within) ** 2
    deviation: Floats = np.sqrt(variance.clip(0))
    return deviation


def _spread(detail: Floats, within: Bools) -> Floats:
    """About the share of the picture that its detail covers."""
    energy = _filtered(detail**2, _PATCH)
    return _mean(energy, within) ** 2 / (_mean(energy**2, within) + 1e-12)


def _correlation(first: Floats, second: Floats, within: Bools) -> Floats:
    first, second = _centred(first, within), _centred(second, within)
    lengths = np.sqrt(np.vecdot(first, first) * np.vecdot(second, second) + 1e-6)
    correlation: Floats = np.vecdot(first, second) / lengths
    return correlation

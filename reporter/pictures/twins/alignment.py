"""Finds how each of a stack of thumbnails lies on its partner, by Lucas and Kanade's steps.

OpenCV's findTransformECC takes the pictures' edges for content, and drifts off a slight crop.
"""

import cv2
import numpy as np

from reporter.arrays import Bools, Floats, Ints
from reporter.pictures.thumbnails import THUMBNAIL_SIDE as SIDE

MARGIN = 2
"""In pixels. Blurring makes up what lies nearer the edge."""

_MOST_STEPS, _SETTLED_PIXELS, _LEAST_GAIN = 12, 0.1, 0.01
_DAMPING = np.eye(8)  # a blank picture leaves the steps undetermined
_CORNERS = np.array([(0, SIDE, 0, SIDE), (0, 0, SIDE, SIDE), (1, 1, 1, 1)])
_PIXELS = np.stack([*np.indices((SIDE, SIDE))[::-1], np.ones((SIDE, SIDE))]).astype(np.float32)
"""Each one's x, y and 1."""
_EVERY_OTHER = np.s_[:, MARGIN:-MARGIN:2, MARGIN:-MARGIN:2]
_PLACES = _PIXELS[_EVERY_OTHER].reshape(3, -1)


def aligned(ours: Floats, theirs: Floats, spans: Floats) -> Floats:
    """Per pair, the affine map of (x, y, 1) from our pixels to theirs, which show about `spans` of ours."""
    scale = 1 / (spans[..., 1] - spans[..., 0])
    warps = np.tile(np.eye(3), (len(ours), 1, 1))
    warps[:, (0, 1), (0, 1)], warps[:, :2, 2] = scale, (0.5 - spans[..., 0] * SIDE) * scale - 0.5
    terms, moving = _terms(ours), np.arange(len(ours))
    for _ in range(_MOST_STEPS):
        places = warps[moving, :2].astype(np.float32) @ _PLACES
        weighed = terms * _is_inner(places)[:, None]
        seen = _sampled(theirs, moving, places)[..., None]
        fitted = np.linalg.solve(weighed @ terms.swapaxes(1, 2) + _DAMPING, weighed @ seen)[..., 0]
        motion, gain = fitted[:, :6].reshape(-1, 2, 3), fitted[:, 6, None, None]
        steps = np.zeros((len(moving), 3, 3))
        # With less gain the pictures have nothing in common, and stay as they lie.
        np.divide(motion, gain, out=steps[:, :2], where=gain >= _LEAST_GAIN)
        warps[moving] = warps[moving] @ inverted(np.eye(3) + steps)
        is_moving = np.abs(steps @ _CORNERS).max(axis=(1, 2)) >= _SETTLED_PIXELS
        moving, terms = moving[is_moving], terms[is_moving]
        if not len(moving):
            break
    return warps


def shared_pixels(warps: Floats) -> Bools:
    """Per pair, those of ours that lie within the `MARGIN` of both pictures."""
    pixels = _PIXELS.reshape(3, -1)
    in_theirs = _is_inner(warps[:, :2].astype(np.float32) @ pixels)
    return (in_theirs & _is_inner(pixels[None, :2])).reshape(-1, SIDE, SIDE)


def inverted(matrices: Floats) -> Floats:
    """Of affine maps. One that flattens the picture stays flat, where NumPy would refuse them all."""
    inverses = matrices.copy()
    inverses[:, :2] = [cv2.invertAffineTransform(matrix[:2]) for matrix in matrices]
    return inverses


def _terms(ours: Floats) -> Floats:
    """Shape (pairs, 8, places). Theirs is fitted as ours, moved along its slopes, with a gain and offset."""
    down, across, level = (
        each[_EVERY_OTHER].reshape(len(ours), 1, -1) for each in (*np.gradient(ours, axis=(1, 2)), ours)
    )
    return np.concatenate([across * _PLACES, down * _PLACES, level, np.ones_like(level)], axis=1)


def _is_inner(places: Floats) -> Bools:
    """`places` has shape (pairs, 2, places)."""
    is_inner: Bools = (np.abs(places - (SIDE - 1) / 2) <= SIDE / 2 - MARGIN).all(axis=1)
    return is_inner


def _sampled(pictures: Floats, rows: Ints, places: Floats) -> Floats:
    """Those pictures at their places, in one call on all of them laid one below another."""
    x, y = places.clip(0, SIDE - 1).swapaxes(0, 1)
    y = y + (rows * SIDE).astype(np.float32)[:, None]
    return np.asarray(cv2.remap(pictures.reshape(-1, SIDE), np.ascontiguousarray(x), y, cv2.INTER_LINEAR))

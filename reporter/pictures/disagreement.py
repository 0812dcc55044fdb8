"""Tints where a predicted outline and its label's disagree."""

from collections.abc import Sequence

import cv2
import numpy as np

from reporter.arrays import Bools, Ints
from reporter.geometry.shapes import Outline
from reporter.pictures.encode import Picture
from reporter.pictures.lettering import Colour

_STRENGTH = 0.55
_FRACTION_BITS = 4


def tint_disagreement(
    picture: Picture, predicted: Outline, labelled: Outline, extra: Colour, lacking: Colour
) -> None:
    """`extra` goes where only the prediction is, and `lacking` where only the label is."""
    points = np.concatenate([np.empty((0, 2)), *(stroke.points for stroke in (*predicted, *labelled))])
    size = picture.shape[1::-1]
    origin = points.min(axis=0, initial=max(size)).clip(0).astype(int)
    right, bottom = points.max(axis=0, initial=0).astype(int) + 1
    window = picture[origin[1] : bottom, origin[0] : right]
    if not window.size:
        return
    ours, theirs = (_filled(outline, origin, window.shape) for outline in (predicted, labelled))
    for only, colour in ((ours & ~theirs, extra), (theirs & ~ours, lacking)):
        blend = np.column_stack([np.eye(3) * (1 - _STRENGTH), np.multiply(colour, _STRENGTH)])
        cv2.copyTo(cv2.transform(window, blend), only.view(np.uint8), window)


def _filled(outline: Outline, origin: Ints, shape: Sequence[int]) -> Bools:
    """OpenCV fills by the even-odd rule, so holes stay open."""
    canvas = np.zeros(shape[:2], np.uint8)
    strokes = [((stroke.points - origin - 0.5) * 2**_FRACTION_BITS).astype(np.int32) for stroke in outline]
    cv2.fillPoly(canvas, strokes, [1], shift=_FRACTION_BITS)
    return canvas.view(bool)

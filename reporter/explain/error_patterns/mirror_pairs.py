"""Classes that a horizontal flip turns into each other."""

import re

import numpy as np

from reporter.arrays import Floats
from reporter.data.dataset import Dataset
from reporter.explain.quantiles import median_of
from reporter.geometry.boxes import centres

_OPPOSITES = (
    ("left", "right"),
    ("l", "r"),
    ("lh", "rh"),
    ("east", "west"),
    ("ascent", "descent"),
    ("clockwise", "anticlockwise"),
    ("clockwise", "counterclockwise"),
    ("cw", "ccw"),
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+")
_FEWEST_OBJECTS, _ON_ITS_SIDE, _SYMMETRY = 10, 0.85, 0.1


def mirrored_by_name(first: str, second: str) -> bool:
    """As 'turn left' and 'turn right', or 'LeftHand' and 'RightHand'."""
    words, others = ([word.lower() for word in _WORD.findall(name)] for name in (first, second))
    if len(words) != len(others):
        return False
    differing = [pair for pair in zip(words, others, strict=True) if pair[0] != pair[1]]
    is_alphabet = len(first) == len(second) == 1
    opposite = (pair in _OPPOSITES or pair[::-1] in _OPPOSITES for pair in differing)
    return bool(differing) and not is_alphabet and all(opposite)


def mirrored_by_position(dataset: Dataset, first: int, second: int) -> bool:
    """Each keeps to its own side of the image, where the other's mirror image would lie."""
    places = [_places(dataset, label) for label in (first, second)]
    if min(map(len, places)) < _FEWEST_OBJECTS:
        return False
    right, left = sorted(places, key=lambda centre: float(np.mean(centre[:, 0] < 0.5)))
    if min(np.mean(left[:, 0] < 0.5), np.mean(right[:, 0] > 0.5)) < _ON_ITS_SIDE:
        return False
    (left_x, left_y), (right_x, right_y) = median_of(left), median_of(right)
    return bool(max(abs(left_x + right_x - 1), abs(left_y - right_y)) <= _SYMMETRY)


def _places(dataset: Dataset, label: int) -> Floats:
    """The centres of a class's objects, as shares of their images, where those have a known size."""
    rows = np.flatnonzero(dataset.objects.label == label)
    extents = dataset.images.extents.take(dataset.objects.image[rows], axis=0)
    places = centres(dataset.objects.xywh.take(rows, axis=0)) / extents
    return places.compress(np.isfinite(places[:, 0]), axis=0)

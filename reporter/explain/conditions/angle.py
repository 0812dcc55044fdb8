"""How an object is turned, by its oriented box, or else by the dominant direction of its edges."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from reporter.arrays import Floats, Ints
from reporter.explain.conditions.condition import Advice, Condition
from reporter.explain.conditions.edge import is_cut_off
from reporter.explain.conditions.measurements import Measurements
from reporter.geometry.oriented import OrientedBoxes

_LEAST_COHERENCE, _LEAST_ELONGATION = 0.1, 1.2
_DIRECTIONS = 36
_ALIGNED, _ALIGNED_SHARE, _FEWEST_ALIGNED = 20, 0.35, 5  # by chance, 22% lie within 20 degrees
_DEGREES = tuple(range(5, 90, 5))
_ADVICE = Advice(
    "Objects at an unusual angle",
    "Augment with rotation, or add training data that shows these classes at such angles.",
)
_condition = partial(Condition, kind="angle", unit=" degrees", edges=_DEGREES, high_from=15, advice=_ADVICE)


def conditions(measured: Measurements) -> Iterator[Condition]:
    dataset, pixels = measured.dataset, measured.pixels
    coherence: Floats
    if isinstance(shapes := dataset.objects.shapes, OrientedBoxes):
        direction, coherence = shapes.directions(), np.ones(len(shapes))
        in_pixels = ~dataset.images.fractional[dataset.objects.image]
        is_clear = (shapes.elongations() >= _LEAST_ELONGATION) & in_pixels
    elif pixels:
        direction, coherence = pixels.objects.direction, pixels.objects.coherence
        is_clear = (coherence >= _LEAST_COHERENCE) & ~is_cut_off(dataset)
    else:
        return
    direction = np.where(is_clear, direction, np.nan)
    yield _condition(
        "angle",
        title="Turned from the class's usual direction",
        values=_turn(dataset.objects.label, direction, coherence),
        steps=(15, 30, 45, 60),
        high="turned {} or more from their class's usual direction",
    )
    # A class that lies in every direction has no usual one, and may still fail in some.
    slant = _between(direction, 0)
    yield _condition(
        "slant",
        title="Direction",
        values=slant,
        low="that lie within {} of the horizontal",
        high="that lie {} or more from the horizontal",
    )
    yield _condition(
        "tilt",
        title="Tilt",
        values=45 - np.abs(slant - 45),
        high="tilted {} or more from both the horizontal and the vertical",
        edges=_DEGREES[:8],
    )


def _between(first: Floats, second: Floats | float) -> Floats:
    """The angle between two directions, from 0 to 90 degrees."""
    angle: Floats = np.abs((first - second + 90) % 180 - 90)
    return angle


def _turn(label: Ints, direction: Floats, coherence: Floats) -> Floats:
    """From the class's commonest direction; a mean would be pulled along by the turned objects.

    NaN for a class with no usual direction, such as apples.
    """
    known = ~np.isnan(direction)
    classes, bin_width = int(label.max(initial=0)) + 1, 180 / _DIRECTIONS
    # A histogram of directions per class, smoothed around the circle. Its peak is the usual direction.
    cell = label[known] * _DIRECTIONS + (direction[known] / bin_width).round().astype(int) % _DIRECTIONS
    votes = np.bincount(cell, np.sqrt(coherence[known]), classes * _DIRECTIONS).reshape(-1, _DIRECTIONS)
    smoothed = sum(np.roll(votes, shift, axis=1) * (5 - abs(shift)) for shift in range(-4, 5))
    turn = _between(direction, np.argmax(smoothed, axis=1)[label] * bin_width)

    aligned = np.bincount(label, turn <= _ALIGNED, classes)
    has_usual = aligned >= np.maximum(_FEWEST_ALIGNED, _ALIGNED_SHARE * np.bincount(label, known, classes))
    return np.where(has_usual[label], turn, np.nan)

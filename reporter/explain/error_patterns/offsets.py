"""How boxes differ from their labels in size and place, and how to undo that."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from reporter.arrays import Floats
from reporter.explain.quantiles import median_of
from reporter.geometry.boxes import centres

Unit = Literal["pixels", "size", "position"]
"""What a shift goes by: nothing, the box's size, or its distance from the image's top left corner."""
_UNITS: tuple[Unit, ...] = ("pixels", "size", "position")


def relative_offsets(boxes: Floats, labels: Floats) -> Floats:
    """Per pair: the shift in x and y over the label's sides, and the logarithms of the sides' ratios."""
    return np.hstack(
        [(centres(boxes) - centres(labels)) / labels[:, 2:], np.log(boxes[:, 2:] / labels[:, 2:])]
    )


@dataclass(frozen=True)
class Offset:
    """Of predictions against labels. Each array is x, y."""

    scale: Floats
    shift: Floats
    unit: Unit

    @classmethod
    def fitted(cls, boxes: Floats, labels: Floats) -> Self:
        """By medians, in whichever unit leaves the least over."""
        scale, moved = median_of(boxes[:, 2:] / labels[:, 2:]), centres(boxes) - centres(labels)
        fits = [cls(scale, median_of(moved / _lengths(boxes, unit)), unit) for unit in _UNITS]
        return min(fits, key=lambda fit: np.abs(relative_offsets(fit.undone(boxes), labels)).mean())

    def undone(self, boxes: Floats) -> Floats:
        sides, centre = boxes[:, 2:] / self.scale, centres(boxes) - self.shift * _lengths(boxes, self.unit)
        return np.hstack([centre - sides / 2, sides])


def _lengths(boxes: Floats, unit: Unit) -> Floats:
    if unit == "position":
        return centres(boxes).clip(1e-6)
    return boxes[:, 2:] if unit == "size" else np.ones((len(boxes), 2))

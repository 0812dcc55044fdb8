"""Where in the frame an object's centre lies."""

from collections.abc import Iterator

import numpy as np

from reporter.explain.conditions.condition import Advice, Condition, bin_of
from reporter.explain.conditions.measurements import Measurements
from reporter.geometry.boxes import centres

_LINES = (0, 0.15, 0.25, 1 / 3, 0.5, 2 / 3, 0.75, 0.85, 1)
_ADVICE = Advice(
    "Objects {}",
    "Check that no crop, mask or tiling hides that part from the model, and that the lens is clear there. "
    "Then augment with shifts, so that training objects appear all over the frame.",
)


def conditions(measured: Measurements) -> Iterator[Condition]:
    objects = measured.dataset.objects
    extents = measured.dataset.images.extents.take(objects.image, axis=0)
    places = centres(objects.xywh) / extents
    column, row = (bin_of(np.ascontiguousarray(each), _LINES[1:-1]) for each in places.T)
    cell = np.where(column >= 0, row * (len(_LINES) - 1) + column, np.nan)
    # In many scenes the far, small objects are those at the top.
    yield Condition(
        "position",
        "position",
        "Part of the frame",
        cell,
        grid=_LINES,
        advice=_ADVICE,
        by_class=False,
        weight=0.8,
    )

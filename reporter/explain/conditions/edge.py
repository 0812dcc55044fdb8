"""How near an object is to the image's edge."""

from collections.abc import Iterator

import numpy as np

from reporter.arrays import Bools, Floats
from reporter.data.dataset import Dataset
from reporter.explain.conditions.condition import Advice, Condition
from reporter.explain.conditions.measurements import Measurements

_TOUCHING = 0.005  # a box this near the edge is taken to be truncated
_EDGES = (0.001, _TOUCHING, 0.01, 0.02, 0.05, 0.1)
_ADVICE = Advice(
    "Objects at the image edge",
    "Augment with crops and shifts that cut objects off, and check that such objects are labelled alike "
    "in training and validation.",
)


def conditions(measured: Measurements) -> Iterator[Condition]:
    yield Condition(
        "edge_distance",
        "edge",
        "Image edge",
        _distance(measured.dataset),
        steps=(_TOUCHING, 0.05),
        names=("cut by the edge", "near the edge", "inside"),
        unit="% of the image",
        low="within {} from its edge",
        edges=_EDGES,
        phrases={edge: "cut by the image edge" for edge in _EDGES if edge <= _TOUCHING},
        advice=_ADVICE,
    )


def is_cut_off(dataset: Dataset) -> Bools:
    """Per object. Its box then tells little of its shape or angle."""
    return _distance(dataset) < _TOUCHING


def _distance(dataset: Dataset) -> Floats:
    """From each envelope to the nearest edge, as a share of the image's side. NaN where that is unknown."""
    x, y, width, height = dataset.objects.xywh.T
    image_width, image_height = dataset.images.extents.take(dataset.objects.image, axis=0).T
    horizontal = np.minimum(x, image_width - x - width) / image_width
    vertical = np.minimum(y, image_height - y - height) / image_height
    distance: Floats = np.minimum(horizontal, vertical).clip(0)
    return distance

"""Which other classes an object's image holds, which tells the kind of scene."""

from collections.abc import Iterator

import numpy as np

from reporter.arrays import distinct, highest_first
from reporter.explain.conditions.condition import Advice, Condition, literal
from reporter.explain.conditions.measurements import Measurements
from reporter.explain.finding import quoted

_MOST_CLASSES, _FEWEST_IMAGES, _LARGEST_SHARE = 12, 8, 0.5
_ADVICE = Advice(
    "Objects {}", "Add such scenes to the training data, and check that they are labelled like the rest."
)


def conditions(measured: Measurements) -> Iterator[Condition]:
    dataset = measured.dataset
    objects, images = dataset.objects, len(dataset.images)
    labels_held = distinct(objects.label * np.int64(images) + objects.image) // max(images, 1)
    holding = np.bincount(labels_held)
    telling = np.flatnonzero((holding >= _FEWEST_IMAGES) & (holding <= _LARGEST_SHARE * images))
    for label in highest_first(telling, holding)[:_MOST_CLASSES].tolist():
        name, own = dataset.classes[label], objects.label == label
        holds = np.zeros(images, np.float32)
        holds[objects.image[own]] = 1
        yield Condition(
            f"context.{name}",
            "context",
            f"In an image with {quoted(name)}",
            np.where(own, np.nan, holds[objects.image]),
            high=f"in images that also hold {literal(quoted(name))}",
            edges=(1,),
            advice=_ADVICE,
            by_class=False,
            weight=0.8,  # an image that holds many classes is also crowded, and its objects are small
        )

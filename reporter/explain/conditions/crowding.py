"""How many other objects are near an object, or in its image."""

from collections.abc import Iterator

import numpy as np

from reporter.explain.conditions.condition import Advice, Condition
from reporter.explain.conditions.measurements import Measurements
from reporter.explain.conditions.surroundings import CENTRE_REACH

_ADVICE = Advice(
    "Objects in crowds",
    "Add crowded scenes to the training data, and check the model's limit on predictions per image.",
)
_NEAR_ADVICE = Advice("Objects close to others", _ADVICE.remedy)  # one neighbour is no crowd


def conditions(measured: Measurements) -> Iterator[Condition]:
    objects, sizes, around = measured.dataset.objects, measured.sizes, measured.surroundings
    if not len(objects):
        return
    reach = around.reach * 100 if sizes.relative else around.reach
    near = f"within {reach:g}{sizes.unit}"
    near_centre = f"within {CENTRE_REACH * reach:g}{sizes.unit} of their own"
    yield Condition(
        "neighbours",
        "crowding",
        f"Other objects {near}",
        around.near_boxes,
        steps=(1, 2, 4, 8),
        names=("none", "1", "2 or 3", "4 to 7", "8 or more"),
        high=f"with {{}} or more others {near}",
        phrases={1: f"with another {near}"},
        advice=_NEAR_ADVICE,
    )
    yield Condition(
        "near_centres",
        "crowding",
        "Other objects' centres nearby",
        around.near_centres,
        high=f"with {{}} or more others' centres {near_centre}",
        phrases={1: f"with another's centre {near_centre}"},
        advice=_NEAR_ADVICE,
    )
    per_image = np.bincount(objects.image[~objects.crowd], minlength=len(measured.dataset.images))
    yield Condition(
        "image_objects",
        "crowding",
        "Objects in the image",
        per_image.astype(float),
        per_image=True,
        steps=(3, 6, 12, 25, 50, 100),
        names=("up to 2", "3 to 5", "6 to 11", "12 to 24", "25 to 49", "50 to 99", "100 or more"),
        high="with {} or more objects",
        advice=_ADVICE,
        explains_false_alarms=False,  # that search already compares images with as many objects
        high_from=5,
    )

"""How much of an object other labelled boxes cover."""

from collections.abc import Iterator

import numpy as np

from reporter.explain.conditions.condition import Advice, Condition
from reporter.explain.conditions.measurements import Measurements

_ADVICE = Advice(
    "Covered objects",
    "Add partly hidden objects to the training data, or augment with cut-out or copy-paste.",
)


def conditions(measured: Measurements) -> Iterator[Condition]:
    around = measured.surroundings
    yield Condition(
        "occlusion",
        "occlusion",
        "Covered by other objects' boxes",
        around.covered,
        steps=(0.05, 0.25, 0.5, 0.75),
        unit="%",
        high="covered {} or more by other labelled boxes",
        edges=(0.01, *(np.arange(1, 13) / 20), 0.7, 0.8, 0.9),
        advice=_ADVICE,
    )
    # Never named. But where cover does hurt, what lies wholly inside another box would blame its size.
    yield Condition("containers", "occlusion", "Far larger boxes around it", around.containers, edges=(1,))

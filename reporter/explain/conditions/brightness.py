"""How dark or bright an object or its image is."""

from collections.abc import Iterator
from functools import partial

from reporter.explain.conditions.condition import Advice, Condition
from reporter.explain.conditions.measurements import Measurements

_condition = partial(
    Condition,
    kind="brightness",
    steps=(40, 80, 130, 190),
    low="that are dark (brightness under {} of 255)",
    high="that are bright (brightness {} or more of 255)",
    edges=(10, 20, 30, 40, 50, 65, 80, 100, 130, 160, 190, 210, 230),
    low_until=100,
    high_from=190,
)
_LIGHT_REMEDY = "Add such scenes to the training data, or augment the exposure."


def conditions(measured: Measurements) -> Iterator[Condition]:
    if (pixels := measured.pixels) is None:
        return
    yield _condition(
        "brightness",
        title="Brightness of the object (0 to 255)",
        values=pixels.objects.brightness,
        advice=Advice("Bright objects", _LIGHT_REMEDY),
        low_advice=Advice("Dark objects", _LIGHT_REMEDY),
        weight=0.75,  # the objects of a badly exposed image are dark or bright too
    )
    yield _condition(
        "image_brightness",
        title="Brightness of the image (0 to 255)",
        values=pixels.images.brightness,
        per_image=True,
        advice=Advice("Objects in bright images", _LIGHT_REMEDY),
        low_advice=Advice("Objects in dark images", _LIGHT_REMEDY),
    )

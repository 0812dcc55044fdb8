"""How large an object is."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from reporter.data.dataset import Dataset
from reporter.explain.conditions.condition import Advice, Condition
from reporter.explain.conditions.measurements import Measurements
from reporter.explain.quantiles import median_of
from reporter.numerals import percent

_LARGE = Advice("Large objects", "Add close-ups to the training data, or widen the scale augmentation.")
_PIXEL_EDGES = (*range(4, 24, 2), *range(24, 40, 4), 40, 48, 56, 64, 80, 96, 128, 160, 192, 256)
_SMALL_SHARE, _SMALL_PIXELS = 0.2, 64
_LARGE_SHARE, _LARGE_PIXELS = 0.25, 96
END_NAMES = {"size": ("small", "large")}


def conditions(measured: Measurements) -> Iterator[Condition]:
    sizes = measured.sizes
    small_until, large_from = _small_and_large(measured)
    scale = partial(
        Condition,
        kind="scale",
        unit=sizes.unit,
        edges=() if sizes.relative else _PIXEL_EDGES,
        low_until=small_until,
        high_from=large_from,
        largest_share=0.85,  # small objects are small, however many they are
        advice=_LARGE,
        low_advice=Advice("Small objects", _remedy_for_small(measured.dataset)),
        lowest_first=False,  # nothing can be seen in the very smallest
    )
    yield scale(
        "size",
        title="Size",
        values=sizes.size,
        steps=(0.02, 0.05, 0.1, 0.2, 0.4) if sizes.relative else (16, 32, 64, 128, 256),
        low="under {}",
        high="of {} or more",
    )
    # Any of these may be what matters, and would otherwise be blamed on the aspect ratio.
    lengths = {
        "height": sizes.height,
        "shorter side": np.minimum(sizes.width, sizes.height),
        "longer side": np.maximum(sizes.width, sizes.height),
    }
    for name, length in lengths.items():
        key = name.replace(" ", "_")
        yield scale(key, title=name.capitalize(), values=length, low=f"whose {name} is under {{}}")


def _remedy_for_small(dataset: Dataset) -> str:
    remedy = "Train and predict at a larger image size, or tile the images."
    model_side, side = dataset.model_settings.get("imgsz"), _usual_side(dataset)
    if model_side is None or side is None:
        return remedy
    stated = f"args.yaml has imgsz {model_side:g}"
    if side > model_side:
        return f"{stated}, which shrinks images of {side:,.0f} px to {percent(model_side / side)}. {remedy}"
    return (
        f"{remedy} {stated}, and the images have only {side:,.0f} px: use larger originals if there are any."
    )


def _small_and_large(measured: Measurements) -> tuple[float, float]:
    """Up to which size an object may be called small, and from which large: in pixels, or for its image."""
    if measured.sizes.relative:
        return _SMALL_SHARE, _LARGE_SHARE
    if (side := _usual_side(measured.dataset)) is None:
        return _SMALL_PIXELS, _LARGE_PIXELS
    return max(_SMALL_PIXELS, _SMALL_SHARE * side), min(_LARGE_PIXELS, _LARGE_SHARE * side)


def _usual_side(dataset: Dataset) -> float | None:
    """The median image's longer one."""
    sides = dataset.images.size.max(axis=1)
    return None if np.isnan(sides).all() else float(median_of(sides[~np.isnan(sides)]))

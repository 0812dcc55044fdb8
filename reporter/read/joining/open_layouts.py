"""Settles four numbers whose headings leave open whether they start from a corner or the centre."""

from dataclasses import replace

import numpy as np

from reporter.arrays import NONE, Floats, Ints
from reporter.doubts import Doubt
from reporter.errors import InputError
from reporter.read.annotations import Annotations, Role
from reporter.read.joining.evidence import Sample, share_outside
from reporter.read.layout import Layout

_FEW, _MANY = 0.02, 0.1
"""Shares of the boxes that leave their image: as real boxes may, and as only a wrong reading makes them."""


def with_layouts_settled(
    truth: Annotations, predicted: Annotations, paired: Ints
) -> tuple[Annotations, Annotations]:
    """By the images' edges where they tell, else by the fit to the other side, else it asks."""
    if not truth.open_layouts and not predicted.open_layouts:
        return truth, predicted
    size = truth.images.sizes()
    predicted_size = np.where((paired == NONE)[:, None], np.nan, size[paired])
    labels = _within_images(truth, size)
    predictions = _within_images(predicted, predicted_size)
    if len(labels) > 1 and len(predictions) > 1:  # they would fit each other under either reading
        raise _undecided(labels, Role.TRUTH)
    fits = [Sample.of(one, other, paired, size).fit for one in labels for other in predictions]
    return _chosen(labels, fits, Role.TRUTH), _chosen(predictions, fits, Role.PREDICTIONS)


def _within_images(annotations: Annotations, size: Floats) -> list[Annotations]:
    """The readings that are not ruled out by inverted boxes, or by many that leave their image."""
    if not annotations.open_layouts or annotations.layout is None or not len(annotations):
        return [annotations]
    numbers = annotations.layout.numbers(annotations.xywh, None)
    readings = [
        replace(annotations, layout=layout, xywh=layout.xywh(dict(zip(layout.words, numbers, strict=True))))
        for layout in annotations.open_layouts
    ]
    readings = [one for one in readings if (one.xywh[:, 2:] < 0).any(axis=1).mean() <= _FEW] or readings[:1]
    outside = [share_outside(reading, size) for reading in readings]
    too_many = max(_MANY, 1.5 / len(annotations)) if min(outside) <= _FEW else np.inf
    return [reading for reading, share in zip(readings, outside, strict=True) if share < too_many]


def _chosen(readings: list[Annotations], fits: list[float], role: Role) -> Annotations:
    first = readings[0]
    if not first.open_layouts:
        return first
    if len(readings) == 1:
        return first.noting(f"The {role.noun}' boxes are read as '{first.layout}': no other fits the images.")
    second_best, best = sorted(fits)[-2:]
    if best < 2 * second_best + 0.5:
        raise _undecided(readings, role)
    chosen = readings[fits.index(best)]
    text = (
        f"The {role.noun}' boxes are read as '{chosen.layout}', as the labels and predictions agree best so."
    )
    # A model that learnt from misread labels, or that shifts its boxes, would agree under the wrong reading.
    if role is Role.PREDICTIONS and not _is_centre(chosen.layout):
        return chosen.noting(text)
    cure = f"That would hide a model's own shift. Set {role.value} to what was written."
    return chosen.doubting(Doubt("coordinates", f"{text} {cure}"))


def _is_centre(layout: Layout | None) -> bool:
    return layout is not None and "cx" in layout.words


def _undecided(readings: list[Annotations], role: Role) -> InputError:
    def spelled(layout: Layout | None) -> str:
        meaning = "centre" if _is_centre(layout) else "corners" if "x2" in str(layout) else "top left"
        return f"'{layout}' ({meaning})"

    return InputError(
        f"{readings[0].source}: neither the headings nor the boxes tell what a box's four numbers are. Set "
        f"{role.value} to {' or '.join(spelled(reading.layout) for reading in readings)}."
    )

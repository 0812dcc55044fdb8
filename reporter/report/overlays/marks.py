"""What an overlay shows of each image: every prediction that counts, and every object that none found."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from reporter.arrays import NONE, Floats, Ints
from reporter.geometry.shapes import Shapes
from reporter.measure.counts import Status
from reporter.measure.evaluation import Evaluation
from reporter.pictures.lettering import letter_class
from reporter.pictures.overlay import Mark, Marks

_MARKS = np.zeros(len(Status), np.int8)
_MARKS[[Status[mark.name] for mark in Mark]] = list(Mark)


@dataclass(frozen=True)
class _Drawn:
    """The boxes to draw, by image and then in the order of `Marks`."""

    image: Ints
    label: Ints
    kind: Ints
    shapes: Shapes
    confidence: Floats
    partner: Ints
    """The row in `labels` of the object whose outline it is set against, or NONE."""
    labels: Shapes


def marks_by_image(evaluation: Evaluation, chosen: list[int]) -> Callable[[int], Marks | None]:
    """Gives a chosen image's marks when asked, since outlines for all at once would fill the memory."""
    drawn, dataset = _drawn_boxes(evaluation, chosen), evaluation.dataset
    names = {label: letter_class(dataset.classes, label) for label in np.unique(drawn.label).tolist()}
    starts, ends = (np.searchsorted(drawn.image, chosen, side).tolist() for side in ("left", "right"))
    rows_of = dict(zip(chosen, map(slice, starts, ends), strict=True))
    corners, extents = drawn.shapes.corners(), dataset.images.extents

    def marks_of(image: int) -> Marks | None:
        if (rows := rows_of.get(image)) is None:
            return None
        lettered = [names[label] for label in drawn.label[rows].tolist()]
        outlines, pairs = drawn.shapes[rows].outlines(), []
        if outlines:
            paired = np.flatnonzero(drawn.partner[rows] != NONE)
            labelled = drawn.labels[drawn.partner[rows][paired]].outlines() or ()
            pairs = [(outlines[row], label) for row, label in zip(paired.tolist(), labelled, strict=True)]
        kind, confidence = drawn.kind[rows], drawn.confidence[rows]
        return Marks(extents[image], kind, corners[rows], confidence, lettered, outlines, pairs)

    return marks_of


def _drawn_boxes(evaluation: Evaluation, chosen: list[int]) -> _Drawn:
    dataset, outcomes = evaluation.dataset, evaluation.outcomes
    objects, predictions = dataset.objects, dataset.predictions
    wanted = np.zeros(len(dataset.images), bool)
    wanted[chosen] = True
    unfound = np.flatnonzero(wanted[objects.image] & (outcomes.objects != Status.TP))
    kept = np.flatnonzero(wanted[predictions.image] & (outcomes.predictions != Status.BELOW))

    image = np.concatenate([objects.image[unfound], predictions.image[kept]])
    label = np.concatenate([objects.label[unfound], predictions.label[kept]])
    kind = _MARKS[np.concatenate([outcomes.objects[unfound], outcomes.predictions[kept]])]
    shapes = objects.shapes[unfound].followed_by(predictions.shapes[kept])
    confidence = np.full(len(image), np.nan)
    if predictions.has_confidence:
        confidence[len(unfound) :] = predictions.confidence[kept]
    partner = np.full(len(image), NONE)
    if shapes.shows_disagreement:
        partner[len(unfound) :] = evaluation.matching.matched_object[kept]
    # Within an image and a kind: objects, which have no confidence, and then the most confident.
    order = np.lexsort((-np.nan_to_num(confidence, nan=2), kind, image))
    return _Drawn(
        image[order],
        label[order],
        kind[order],
        shapes[order],
        confidence[order],
        partner[order],
        objects.shapes,
    )

"""Oriented boxes that lie on their objects, but are turned wrongly."""

from collections.abc import Iterator

import numpy as np

from reporter.arrays import Bools, Floats, Ints
from reporter.explain.finding import Candidate
from reporter.explain.findings.evidence import Evidence
from reporter.explain.findings.naming import in_a_sentence, titled
from reporter.explain.findings.refitting import Tries, mended_by, tries_of
from reporter.geometry.oriented import SQUARE_BELOW, OrientedBoxes
from reporter.numerals import percent

_LEAST_DEGREES = 4
_ASTRAY_DEGREES = 15
_MOSTLY = 0.75


def find(run: Evidence) -> Iterator[Candidate]:
    dataset = run.dataset
    labels, predicted = dataset.objects.shapes, dataset.predictions.shapes
    if not (isinstance(labels, OrientedBoxes) and isinstance(predicted, OrientedBoxes)):
        return
    tries = tries_of(run)
    tries = tries[~dataset.images.fractional[dataset.objects.image[tries.object]]]
    truth, drawn = labels[tries.object], predicted[tries.prediction]
    period = np.where(np.minimum(truth.elongations(), drawn.elongations()) < SQUARE_BELOW, 90, 180)
    error = _wrapped(drawn.directions() - truth.directions(), period)
    mended = mended_by(run, tries, drawn.turned(-error), np.abs(error) >= _LEAST_DEGREES)
    if mended is None:
        return
    rows = mended.rows
    is_square = truth.elongations()[rows] < SQUARE_BELOW
    title, cause, advice = _pattern(
        error[rows], truth.directions()[rows], drawn.directions()[rows], is_square
    )
    median = float(np.median(np.abs(error[rows])))
    classes, whose = _classes(run, tries, rows)
    text = (
        f"{len(rows):,} of the {len(tries):,} boxes on an object ({percent(len(rows) / len(tries))}) "
        f"fit it badly through their angle, typically {median:.0f} degrees off. {cause}{whose}"
        f"Turned right, they would {mended.outcome}."
    )
    evidence = {"boxes": len(rows), "of": len(tries), "median_degrees": median, "missed": len(mended.missed)}
    title = titled(title, classes)
    yield Candidate(
        "angle_error", classes, title, text, advice, evidence, mended.edit, mended.missed, mended.predictions
    )


def _share(marked: Bools) -> float:
    return float(marked.mean())


def _wrapped(degrees: Floats, period: Ints | int) -> Floats:
    nearest: Floats = (degrees + period / 2) % period - period / 2
    return nearest


def _pattern(error: Floats, labelled: Floats, drawn: Floats, is_square: Bools) -> tuple[str, str, str]:
    """A title, a sentence on what most of the errors have in common, and advice."""
    tolerance = np.minimum(np.abs(error) / 2, _ASTRAY_DEGREES)
    if (share := _share(np.abs(_wrapped(drawn, 90)) < 1)) > _MOSTLY:
        return (
            "Boxes are not turned",
            f"{percent(share)} of them are upright. ",
            "Check that the angle is saved, and in the unit that it is read in, and that the model has an "
            "oriented head.",
        )
    if (share := _share(is_square)) > _MOSTLY:
        return (
            "Square boxes at another angle than their labels",
            f"{percent(share)} of their labels are nearly square. ",
            "A round object has no angle to learn. Draw its labels at one fixed angle, in both splits. If "
            "the objects do have corners, use a loss that sees a square's angle, which ProbIoU does not.",
        )
    if (share := _share(np.abs(error) > 90 - _ASTRAY_DEGREES)) > _MOSTLY:
        return (
            "Boxes lie across their objects",
            f"{percent(share)} of them are a quarter turn off. ",
            "Width and height are swapped, or the angle's range differs between training and export.",
        )
    if (share := _share(np.abs(_wrapped(drawn + labelled, 180)) < tolerance)) > _MOSTLY:
        return (
            "Boxes are turned the wrong way",
            f"{percent(share)} of them mirror their label's angle. ",
            "The angle is written clockwise and read anticlockwise, or the reverse. Check the export, the "
            "columns setting, and that flips in training turn the labels too.",
        )
    if (share := max(_share(error > 0), _share(error < 0))) > 0.9:
        way = "clockwise" if np.median(error) > 0 else "anticlockwise"
        return (
            "Boxes are turned too far one way",
            f"{percent(share)} of them are turned {way}. ",
            "Look for an offset in how the angle is decoded, or in how the training labels were converted.",
        )
    return (
        "Boxes at the wrong angle",
        "",
        "Augment with rotation through the full circle, and weight the angle or use a loss on the turned "
        "box. Long, thin objects lose their overlap within a few degrees.",
    )


def _classes(run: Evidence, tries: Tries, rows: Ints) -> tuple[list[str], str]:
    """The few that have most of the errors and a minority of the boxes, and a sentence on them."""
    dataset = run.dataset
    label = dataset.objects.label[tries.object]
    errors, boxes = (np.bincount(each, minlength=len(dataset.classes)) for each in (label[rows], label))
    worst = np.argsort(-errors, kind="stable")[:3]
    worst = worst[errors[worst] >= 0.15 * len(rows)]
    share = errors[worst].sum() / len(rows)
    if share < _MOSTLY or boxes[worst].sum() / len(label) > share / 1.5:
        return [], ""
    names = [dataset.classes[each] for each in worst]
    return names, f"{percent(share)} are {in_a_sentence(names)}. "
